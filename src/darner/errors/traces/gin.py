"""Panics as Gin's recovery middleware prints them, with a line of code under each place."""

import posixpath
import re
from dataclasses import replace

from darner.errors.traces.trace import Trace, behind, line_at
from darner.records.event import Event, Frame, Raised

_PLACE = re.compile(r"\s*+(\S.*\.(?:go|s)):(\d{1,9}) \(0x[0-9a-f]+\)$")
_CODE = re.compile(r"\s++(\S+):(?: (.*))?$")
_IN_GOROOT = re.compile(r"(|.*/src/)(?:runtime|net/http)/\w+\.(?:go|s)")


def read(lines: list[str], at: int, floor: int) -> Trace | None:
    if " (0x" not in lines[at] or not _PLACE.match(lines[at]):
        return None
    frames: list[Frame] = []
    end = at
    while place := _PLACE.match(line_at(lines, end)):
        # Gin prints the second line only when it can read the source.
        code = _CODE.match(line_at(lines, end + 1))
        function, text = code.groups() if code else (None, None)
        frames.append(Frame(place[1], int(place[2]), function, code=text))
        end += 2 if code else 1
    # In debug mode the request stands between this heading and the message.
    heading = next((n for n in behind(at, floor) if lines[n].endswith("panic recovered:")), at)
    message = lines[at - 1].strip() if at > floor and heading != at - 1 else ""
    raised = Raised("panic", message, tuple(reversed(_with_packages(frames))))
    return Trace(heading, end, Event((raised,), platform="go"))


def _with_packages(frames: list[Frame]) -> list[Frame]:
    """Gin leaves packages out. Those of the standard library show in their paths."""
    found = next(filter(None, (_IN_GOROOT.fullmatch(frame.file) for frame in frames)), None)
    return [
        replace(frame, module=posixpath.dirname(frame.file.removeprefix(found[1])))
        if found and frame.file.startswith(found[1])
        else frame
        for frame in frames
    ]
