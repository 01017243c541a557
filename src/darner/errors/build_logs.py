"""Reads a failed build's log: its first error, and the lines around that."""

import io
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from darner.errors.flaw import Unreadable
from darner.errors.frames import culprit
from darner.errors.logs.wrappers import without_colour
from darner.errors.mapping import map_error
from darner.errors.messages import normalise_message
from darner.errors.reading import read_events
from darner.errors.titles import title
from darner.records.build import BuildError
from darner.records.event import Event, Frame, Raised
from darner.records.tree import Tree

_LINES_BEFORE, _LINES_AFTER, _LAST_LINES = 15, 30, 10
_LINE_LENGTH = 300
# Enough on either side that a private key which reaches into the lines is still found whole.
_HIDING_MARGIN = 16_000
_COMPLAINT = re.compile(r"\b(?:error|err|fatal|failed|not found|denied)\b", re.IGNORECASE)


@dataclass(frozen=True)
class BuildLog:
    """With secrets hidden, but for `event`. `error` is None for a log of no known form."""

    event: Event
    error: BuildError | None
    excerpt: str


def read_build_log(log: str, hide: Callable[[str], str]) -> BuildLog:
    """A log of no known form is named after the first complaint in its end."""
    log = without_colour(log)
    end = _lines(hide(log[-4 * _HIDING_MARGIN :])[-2 * _HIDING_MARGIN :])[-2 * _LAST_LINES :]
    if not (found := _first_event(log)):
        said = next(filter(_COMPLAINT.search, end), end[-1] if end else "The log is empty.")
        event = Event((Raised(None, said.strip()),), source="build", breadcrumbs=tuple(end))
        return BuildLog(event, None, "\n".join(end))
    event = Event(found.chain, platform=found.platform, source="build", breadcrumbs=tuple(end))
    near = _around(log, found.last.message, hide)
    rest = [line for line in end[-_LAST_LINES:] if line not in near]
    return BuildLog(
        event, build_error(found, hide), "\n".join([*near, *(["[…]", *rest] if rest else [])])
    )


def build_error(event: Event, hide: Callable[[str], str]) -> BuildError:
    frame = culprit(event)
    path, line = (hide(frame.file)[:1000], frame.line) if frame else (None, None)
    return BuildError(title(event, hide), path, line, by_compiler=event.source == "build")


def placed(error: BuildError, tree: Tree, root: str = "") -> BuildError:
    """With the repository's path for the file that the log names, or with none."""
    if error.path is None:
        return error
    if (in_root := f"{root}/{error.path.removeprefix('./')}".lstrip("/")) in tree.paths:
        return replace(error, path=in_root)
    event = Event((Raised(None, "", (Frame(error.path),)),))
    if mapped := map_error(event, tree):
        return replace(error, path=mapped.culprit.path)
    return replace(error, path=None, line=None)


def is_same_error(one: BuildError, other: BuildError) -> bool:
    """Both are placed. Lines move, and a message can hold a folder of the machine."""
    return one.path == other.path and normalise_message(one.title) == normalise_message(other.title)


def _first_event(log: str) -> Event | None:
    """A compiler's error, else a stack trace."""
    trace = None
    try:
        for item in read_events(io.BytesIO(log.encode(errors="replace"))):
            if isinstance(item, Event) and item.source == "build":
                return item
            if isinstance(item, Event) and item.is_exception:
                trace = trace or item
    except Unreadable:
        pass
    return trace


def _around(log: str, message: str, hide: Callable[[str], str]) -> list[str]:
    """Secrets are hidden before lines are cut, since half of one is not found."""
    opening = message.partition("\n")[0][:60]
    at = max(log.find(opening), 0)
    start = max(at - 2 * _HIDING_MARGIN, 0)
    text = hide(log[start : at + 2 * _HIDING_MARGIN])
    at = found if (found := text.find(hide(opening))) >= 0 else min(at - start, len(text))
    at = text.rfind("\n", 0, at) + 1
    before, after = text[max(at - _HIDING_MARGIN, 0) : at], text[at : at + _HIDING_MARGIN]
    return [*_lines(before)[-_LINES_BEFORE:], *_lines(after)[:_LINES_AFTER]]


def _lines(text: str) -> list[str]:
    return [line.rstrip()[:_LINE_LENGTH] for line in text.splitlines() if line.strip()]
