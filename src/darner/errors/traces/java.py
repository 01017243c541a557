"""Stack traces of the JVM, with their causes."""

import re

from darner.errors.logs.levels import starts_record
from darner.errors.traces.trace import Trace, ahead, behind, indent, line_at, number
from darner.records.event import Event, Frame, Raised

# Loader and module come first, as in `app//` or `java.base/`. Logback adds the jar after.
_FRAME = re.compile(
    r"\s*+at (?:[\w.@-]*+/){0,2}((?:[\w$-]++(?:/0x[0-9a-f]+|/\d+)?\.)+)([^().]++)(?<! )"
    r"\(([^():]*+)(?::(\d{1,9}))?\)(?: ~?\[.*\])?$"
)
_CLASS = r"(?:[a-z_][\w$]*+\.){1,20}[A-Z][\w$]*+"
_HEADER = re.compile(
    rf'\s*+(?:Exception in thread ".*?" |Caused by: )?({_CLASS}|[\w$]*(?:Exception|Error))'
    r"(?:: (.*)|:)?$"
)
_LOGGED_HEADER = re.compile(rf"(?<![\w.])({_CLASS}(?:(?<=Exception)|(?<=Error)))(?:: (.*))?$")
_OMITTED = re.compile(r"\s*+\.\.\. (\d{1,9}) (?:more|common frames omitted)")
_NESTED = re.compile(r"\s*+(Caused by|Suppressed): ([\w.$]+)(?:: ?(.*))?$")
_MAX_SHARED = 100


def read(lines: list[str], at: int, floor: int) -> Trace | None:
    if not _FRAME.match(lines[at]):
        return None
    start, kind, message = _read_header(lines, at, floor)
    frames, end = _read_frames(lines, at, ())
    chain = [Raised(kind, message, frames)]
    margin = indent(lines[at]) - 1
    while nested := _NESTED.match(line_at(lines, end)):
        header, first = end, _first_frame(lines, end + 1)
        frames, end = _read_frames(lines, first, chain[-1].frames)
        # Deeper in, a cause belongs to a suppressed exception.
        if nested[1] == "Caused by" and indent(lines[header]) <= max(margin, 0):
            message = "\n".join([nested[3] or "", *lines[header + 1 : first]]).strip()
            chain.append(Raised(nested[2], message, frames))
    return Trace(start, end, Event(tuple(reversed(chain)), platform="java"))


def _read_header(lines: list[str], at: int, floor: int) -> tuple[int, str | None, str]:
    for index in behind(at, floor):
        if found := _HEADER.match(lines[index]) or _LOGGED_HEADER.search(lines[index]):
            return index, found[1], "\n".join([found[2] or "", *lines[index + 1 : at]]).strip()
        if starts_record(lines[index]):
            break
    return at, None, ""


def _first_frame(lines: list[str], at: int) -> int:
    for index in ahead(lines, at):
        if _FRAME.match(lines[index]) or _OMITTED.match(lines[index]):
            return index
        if starts_record(lines[index]) or _NESTED.match(lines[index]):
            break
    return at


def _read_frames(
    lines: list[str], at: int, enclosing: tuple[Frame, ...]
) -> tuple[tuple[Frame, ...], int]:
    """`... 3 more` stands for the outermost frames of the enclosing exception."""
    frames = []
    while found := _FRAME.match(line_at(lines, at)):
        file = found[3] if "." in found[3] else ""
        frames.append(Frame(file, number(found[4]), found[2], module=found[1][:-1]))
        at += 1
    omitted = _OMITTED.match(line_at(lines, at))
    shared = enclosing[: int(omitted[1])][-_MAX_SHARED:] if omitted else ()
    return (*shared, *reversed(frames)), at + bool(omitted)
