"""Python tracebacks as Rich draws them in a box, for Typer, structlog and others."""

import re
from dataclasses import replace

from darner.errors.logs.levels import starts_record
from darner.errors.traces.python import JOINT
from darner.errors.traces.trace import Trace, ahead, line_at
from darner.records.event import Event, Frame, Raised

_TOP = re.compile(r"\s*+[╭┌]─++ Traceback \(most recent call last\) ─")
_BOTTOM = re.compile(r"\s*+[╰└]─")
_PLACE = re.compile(r"(.+):(\d{1,9}) ?in ?(\S+)")
_MARKED = re.compile(r"[❱>] ++\d++[ │]++(.*)")
_CONTINUED = re.compile(r" ++[^\d ╭│╰]")
_LOCALS_BESIDE = re.compile(r" [╭│╰].*")
_EXCEPTION = re.compile(r"\s*+([^\W\d][\w.]*+)(?:: ?(.*))?$")
_MAX_PLACE_LENGTH = 1000


def read(lines: list[str], at: int, floor: int) -> Trace | None:
    if "─" not in lines[at] or not _TOP.match(lines[at]):
        return None
    chain = []
    top: int | None = at
    while top is not None:
        raised, end = _read_link(lines, top)
        chain.append(raised)
        following = ahead(lines, end)[:4] if JOINT.match(line_at(lines, end)) else ()
        top = next((index for index in following if _TOP.match(lines[index])), None)
    return Trace(at, end, Event(tuple(chain), platform="python"), not chain[-1].type)


def _read_link(lines: list[str], top: int) -> tuple[Raised, int]:
    rows = []
    at = top + 1
    while (line := line_at(lines, at).lstrip()).startswith("│"):
        rows.append(line[2:-2])
        at += 1
    frames = _frames(rows)
    found = _EXCEPTION.match(line_at(lines, at + 1)) if _BOTTOM.match(line) else None
    if not found:
        return Raised(None, "", frames), at
    parts = [found[2] or ""]
    at += 2
    while _was_wrapped(lines[at - 1], line_at(lines, at), width=len(lines[top])):
        parts.append(lines[at].strip())
        at += 1
    return Raised(found[1], " ".join(parts).strip(), frames), at


def _was_wrapped(above: str, line: str, width: int) -> bool:
    """A line goes on from the one above when its first word had no room there."""
    if not line or len(line) > width or starts_record(line.lstrip()):
        return False
    return len(above) + len(line.split()[0]) >= width and not (
        JOINT.match(line) or _TOP.match(line)
    )


def _frames(rows: list[str]) -> tuple[Frame, ...]:
    """A place starts at the box's edge, and may be folded over several rows."""
    frames: list[Frame] = []
    folded = ""
    for row, below in zip(rows, [*rows[1:], ""], strict=False):
        if marked := _MARKED.match(row):
            # Part of a line would not be found in the repository.
            if frames and row.endswith(" ") and not _CONTINUED.match(below):
                frames[-1] = replace(frames[-1], code=_LOCALS_BESIDE.sub("", marked[1]).strip())
        elif row[:1] in " ╭│╰┌└":
            folded = ""
        elif place := _PLACE.fullmatch(folded := (folded + row.rstrip())[-_MAX_PLACE_LENGTH:]):
            frames.append(Frame(place[1], int(place[2]), place[3]))
            folded = ""
    return tuple(frames)
