"""Stacks from V8: Node, Deno, Chrome and Edge."""

import re
from dataclasses import replace

from darner.errors.traces.javascript import EMITTED, frame_at, read_header
from darner.errors.traces.trace import Trace, ahead, indent, line_at
from darner.records.event import Event, Frame, Raised

_FRAME = re.compile(r"\s*+at (?:async )?(.{1,2000}?)(?: \{|,)?$")
_PLACE_END = re.compile(r"(?::\d+:\d+|\.\w+:\d+|<anonymous>|native|index \d+|:0x[0-9a-f]+)$")
_EVAL = re.compile(r"eval at .*\(([^()]+:\d+:\d+)\)")
_ELIDED = re.compile(r"\s*+\.\.\. (?:\d+ lines? matching cause|collapsed \d+ duplicate)")
_CAUSE = re.compile(r"\s*+[cC]aused by: ")
_NOT_AN_ERROR = re.compile(r"\(node:\d+\) (?:\[\w+\] )?\w*Warning: (?!\w*Error)|^Trace(?::|$)")
_STACKLESS = re.compile(r"\s*+\[(\w+)(?: \[\w+\])?(?:: (.*))?\](?: \{)?$")
_MAX_PROPERTY_LINES = 5000


def read(lines: list[str], at: int, floor: int) -> Trace | None:
    if not _frame(lines[at]):
        return _read_stackless(lines, at, floor)
    raised, start, end = _read_link(lines, at, floor)
    if at > floor and _NOT_AN_ERROR.search(lines[at - 1]):
        return Trace(at - 1, end, None)
    if start - 3 >= floor and lines[start - 1].strip().startswith("^"):
        raised = _with_code(raised, _thrown_at(*lines[start - 3 : start - 1]))
        start -= 3
    if EMITTED.match(line_at(lines, end)):
        _, end = _read_frames(lines, end + 1)
    causes, end = _read_causes(lines, end, margin=max(indent(lines[at]) - 4, 0))
    chain = (*reversed(causes), raised)
    in_browser = any(frame.file.startswith("http") for frame in raised.frames)
    return Trace(start, end, Event(chain, platform="javascript" if in_browser else "node"))


def _read_stackless(lines: list[str], at: int, floor: int) -> Trace | None:
    """What was thrown has no frames: a plain value, or an error from `fs` or `Promise.any`."""
    if at - 3 < floor or not lines[at - 1].strip().startswith("^"):
        return None
    found = _STACKLESS.match(lines[at])
    if not found and "--trace-uncaught" not in line_at(lines, at + 1):
        return None
    kind, message = found.groups("") if found else (None, lines[at].strip())
    thrown = _thrown_at(*lines[at - 3 : at - 1])
    causes, end = _read_causes(lines, at + 1, margin=indent(lines[at]))
    chain = (*reversed(causes), Raised(kind, message, (thrown,)))
    return Trace(at - 3, end, Event(chain, platform="node"))


def _thrown_at(place: str, code: str) -> Frame:
    """Above an uncaught error, Node prints the place and text of the line that threw."""
    return replace(frame_at(place.strip(), None), code=code.strip())


def _frame(line: str) -> Frame | None:
    found = _FRAME.match(line)
    if not found:
        return None
    function, place = None, found[1]
    if place.endswith(")"):
        # The first bracket opens the place: a path may hold more, as in `app/(shop)/page.js`.
        function, _, place = place[:-1].partition(" (")
        function = function.partition(" [as ")[0]
    if inner := _EVAL.match(place):
        place = inner[1]
    if not _PLACE_END.search(place) or (function is None and not re.search(r"[./<]", place)):
        return None
    return frame_at(place, function)


def _read_frames(lines: list[str], at: int) -> tuple[tuple[Frame, ...], int]:
    frames = []
    while (frame := _frame(line_at(lines, at))) or _ELIDED.match(line_at(lines, at)):
        frames += [frame] if frame else []
        at += 1
    return tuple(reversed(frames)), at


def _read_link(lines: list[str], at: int, floor: int) -> tuple[Raised, int, int]:
    raised, start = read_header(lines, at, floor)
    frames, end = _read_frames(lines, at)
    return replace(raised, frames=frames), start, end


def _with_code(raised: Raised, thrown: Frame) -> Raised:
    frames = list(raised.frames)
    for index in reversed(range(len(frames))):
        if (frames[index].file, frames[index].line) == (thrown.file, thrown.line):
            frames[index] = replace(frames[index], code=thrown.code)
            break
    else:
        # A file that does not parse is named only here.
        frames += [thrown] if raised.type == "SyntaxError" and thrown.line else []
    return replace(raised, frames=tuple(frames))


def _read_causes(lines: list[str], at: int, margin: int) -> tuple[list[Raised], int]:
    """Errors among the properties that Node prints in braces, or after pino's `caused by:`."""
    causes = []
    if lines[at - 1].endswith(" {"):
        floor = at
        while indent(line_at(lines, at)) > margin and at - floor < _MAX_PROPERTY_LINES:
            if _frame(lines[at]):
                cause, _, at = _read_link(lines, at, floor)
                causes.append(cause)
                floor = at
            else:
                at += 1
        at += line_at(lines, at).strip() == "}"
    while _CAUSE.match(line_at(lines, at)):
        first = next((index for index in ahead(lines, at) if _frame(lines[index])), None)
        if first is None:
            break
        cause, _, at = _read_link(lines, first, at)
        causes.append(cause)
    return causes, at
