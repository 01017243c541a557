"""Go's panics and fatal errors."""

import re

from darner.errors.logs.levels import starts_record
from darner.errors.traces.trace import Trace, behind, line_at
from darner.records.event import Event, Frame, Raised

_GOROUTINE = re.compile(r"\s*+(?:goroutine \d+ [^\[]*\[.*\]|runtime stack):$")
_PLACE = re.compile(r"\s*+(\S.*\.(?:go|s)):(\d{1,9})(?: \+0x.*| [a-z]+=0x.*)?$")
_ARGUMENTS = re.compile(r"\([^()]*\)$")
_ELIDED = re.compile(r"\s*+\.\.\..* frames elided")
_PANIC = re.compile(
    r"(fatal error|panic)(?: serving \S+| recovered| \(recovered\)|ked)?: (.*)", re.IGNORECASE
)
_RECOVERED = re.compile(r" \[recovered[a-z, ]*\]$")


def read(lines: list[str], at: int, floor: int) -> Trace | None:
    if not _PLACE.match(line_at(lines, at + 2 if _GOROUTINE.match(lines[at]) else -1)):
        return _read_logged_stack(lines, at)
    frames, panicked, end = _read_frames(lines, at + 1)
    if lines[at].endswith("runtime stack:") and _GOROUTINE.match(line_at(lines, end)):
        frames, panicked, end = _read_frames(lines, end + 1)
    # A fatal error lists every goroutine. The first is the one that failed.
    while _GOROUTINE.match(line_at(lines, end)) and "[running]" not in lines[end]:
        _, _, end = _read_frames(lines, end + 1)
    start, kind, message = _read_header(lines, at, floor)
    if not kind and not panicked:
        return Trace(at, end, Event((Raised(None, "", frames),), platform="go"))
    return Trace(start, end, Event((Raised(kind or "panic", message, frames),), platform="go"))


def _read_logged_stack(lines: list[str], at: int) -> Trace | None:
    """zap and pkg/errors print frames with no goroutine above them."""
    if " " in lines[at] or not line_at(lines, at + 1).startswith("\t"):
        return None
    frames, panicked, end = _read_frames(lines, at)
    raised = Raised("panic" if panicked else None, "", frames)
    event = Event((raised,), platform="go") if frames else None
    return Trace(at, end, event) if end > at else None


def _read_header(lines: list[str], at: int, floor: int) -> tuple[int, str | None, str]:
    for index in behind(at, floor):
        if found := _PANIC.search(lines[index]):
            start = index - (index > floor and bool(_RECOVERED.search(lines[index - 1])))
            return start, found[1].lower(), _RECOVERED.sub("", found[2])
        if starts_record(lines[index]):
            break
    return at, None, ""


def _read_frames(lines: list[str], at: int) -> tuple[tuple[Frame, ...], bool, int]:
    frames: list[Frame] = []
    panicked = False
    while True:
        at += bool(_ELIDED.match(line_at(lines, at)))
        place = _PLACE.match(line_at(lines, at + 1))
        if not place or starts_record(lines[at + 1]):
            return tuple(reversed(frames)), panicked, at
        function = _ARGUMENTS.sub("", lines[at].strip())
        if function in ("panic", "runtime.gopanic"):
            # The frames so far are those of whoever recovered from the panic.
            frames, panicked = [], True
        elif not function.startswith("created by "):
            frames.append(Frame(place[1], int(place[2]), function, module=_package(function)))
        at += 2


def _package(function: str) -> str:
    folders, slash, name = function.partition("[")[0].rpartition("/")
    return folders + slash + name.partition(".")[0]
