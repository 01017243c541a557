"""A form over saved values, which sends back only those that the person changed.

Each field travels with the text that the page showed, under `was:NAME`.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import reduce
from typing import Any

from darner.records.merge_windows import read_window, window_words
from darner.records.problem import Problem
from darner.server.web.forms import Filled, number_in

Json = dict[str, Any]


@dataclass(frozen=True)
class Kind:
    """`control` is an input's type, or `textarea`. Values are the API's."""

    control: str
    write: Callable[[Any], str] = str
    read: Callable[[str], Any] = str


def _write_moment(value: str | None) -> str:
    # Near the year 1 or 9999, a time in another zone may have none in UTC.
    with suppress(OverflowError):
        return datetime.fromisoformat(value).astimezone(UTC).isoformat()[:16] if value else ""
    return ""


def _read_moment(text: str) -> str | None:
    try:
        return f"{datetime.strptime(text, '%Y-%m-%dT%H:%M').isoformat()}Z" if text else None
    except ValueError:
        raise Problem("That is no date and time.", "Write one like 2030-01-31T09:00.") from None


TEXT = Kind("text")
TICK = Kind("checkbox", lambda value: "true" * value, bool)
NUMBER = Kind("number", lambda value: str(value).removesuffix(".0"), number_in)
LINES = Kind("textarea", "\n".join, str.splitlines)
MOMENT = Kind("datetime-local", _write_moment, _read_moment)
WINDOWS = Kind(
    "textarea",
    lambda windows: "\n".join(map(window_words, windows)),
    lambda text: [*map(read_window, text.splitlines())],
)


@dataclass(frozen=True)
class Field:
    """`name` is the value's path, such as `patch_policy.max_files`."""

    name: str
    kind: Kind
    label: str
    help: str
    # Pairs of a value and its text.
    options: Sequence[tuple[str, str]] | None = None

    def text_in(self, saved: Json) -> str:
        return self.kind.write(reduce(dict.__getitem__, self.name.split("."), saved))

    def put(self, value: Any, change: Json) -> Json:
        section, _, name = self.name.rpartition(".")
        (change.setdefault(section, {}) if section else change)[name] = value
        return change


@dataclass(frozen=True)
class Group:
    title: str
    fields: Sequence[Field]


def fields_in(groups: Iterable[Group]) -> list[Field]:
    return [field for group in groups for field in group.fields]


def edited(form: Filled, fields: Iterable[Field]) -> list[Field]:
    """A field that the page showed read-only has no earlier text, and so is never among them."""
    return [
        field
        for field in fields
        if (was := form.typed.get(f"was:{field.name}")) is not None
        and _tidy(was) != _tidy(form.text(field.name))
    ]


def change_in(
    form: Filled, fields: Iterable[Field], saved: Json, check: Callable[[Json], object]
) -> Json:
    """`check` gets each edit by itself, so that the form can keep a refusal beside its field."""
    change: Json = {}
    for field in edited(form, fields):
        typed, was = _tidy(form.text(field.name)), f"was:{field.name}"
        if (now := _tidy(field.text_in(saved))) not in (typed, _tidy(form.typed[was])):
            form.typed[was], theirs = now, ", ".join(now.splitlines()) or "nothing"
            why = f"Someone changed this to `{theirs}` meanwhile. Save again to replace that."
            form.refuse(field.name, why, 409)
        with form.catching(field.name):
            check(field.put(value := field.kind.read(typed), {}))
            field.put(value, change)
    return change


def texts_of(form: Filled, fields: Iterable[Field], saved: Json) -> dict[str, str]:
    """What to show and to send back: the saved values, under the edits of a refused form."""
    texts = {}
    for field in fields:
        texts[field.name] = texts[f"was:{field.name}"] = field.text_in(saved)
        if edited(form, [field]):
            texts |= {name: form.text(name) for name in (field.name, f"was:{field.name}")}
    return texts


def _tidy(text: str) -> str:
    """Browsers send lines with CRLF."""
    return "\n".join(filter(None, map(str.strip, text.splitlines())))
