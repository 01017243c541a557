"""How templates write times, amounts, names and addresses."""

import json
import re
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime
from typing import Any

from markupsafe import Markup, escape

from darner.records.plurals import counted
from darner.records.run_words import merge_words
from darner.records.times import DAY, HOUR, MINUTE
from darner.server.web.highlighting import diff_files, source_lines
from darner.server.web.remedies import pages_for
from darner.server.web.standings import standing

_MAX_VALUE = 2000
_QUOTED = re.compile(r"`([^`\n]{1,300})`")


def prose(text: str) -> Markup:
    """Backticks are the only markup that darner's messages and a model's text have."""
    return Markup(_QUOTED.sub(r"<code>\1</code>", str(escape(text))))


def when(time: float | str | None, form: str = "ago") -> Markup:
    """The script rewrites it in the reader's time zone: as `ago`, `date` or `clock`."""
    if time is None:
        return Markup()
    at = (
        datetime.fromisoformat(time) if isinstance(time, str) else datetime.fromtimestamp(time, UTC)
    )
    element = Markup('<time datetime="{}" data-form="{}">{}</time>')
    return element.format(at.isoformat(timespec="seconds"), form, f"{at:%Y-%m-%d %H:%M} UTC")


def day(time: float | date) -> str:
    at = time if isinstance(time, date) else datetime.fromtimestamp(time, UTC)
    return f"{at:%b} {at.day}"


def duration(seconds: float) -> str:
    for unit, name in ((DAY, "d"), (HOUR, "h"), (MINUTE, "min")):
        if seconds >= 2 * unit:
            return f"{seconds / unit:.0f} {name}"
    return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"


def number(count: float) -> str:
    return f"{count:,.0f}"


def dollars(amount: float) -> str:
    return f"${amount:,.4f}" if 0 < amount < 0.1 else f"${amount:,.2f}"


def words(code: str) -> str:
    """`pull_request_limit` as "Pull request limit"."""
    return code[:1].upper() + code[1:].replace("_", " ")


def channel(name: str) -> str:
    return name.upper() if name in ("sdk", "otlp", "ci", "sarif") else name.capitalize()


def program_value(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _MAX_VALUE else text[:_MAX_VALUE] + "…"


def pairs(items: Iterable[Any], value: str = "", text: str = "") -> list[tuple[Any, Any]]:
    """Options for a select: two attributes of each item, or the item itself twice."""
    return [(getattr(item, value, item), getattr(item, text, item)) for item in items]


def outside(url: str | None) -> str:
    """An address that came from elsewhere, if a link may lead there."""
    return url if url and url.startswith(("https://", "http://")) else "#"


FILTERS: dict[str, Callable[..., Any]] = {
    one.__name__: one
    for one in (
        *(prose, when, day, duration, number, counted, dollars, words, outside),
        *(channel, program_value, pairs),
        *(diff_files, source_lines, standing, merge_words, pages_for),
    )
}
