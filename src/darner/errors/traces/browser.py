"""Stacks from Firefox and Safari, whose frames read `function@place`."""

import re
from dataclasses import replace

from darner.errors.traces.javascript import frame_at, read_header
from darner.errors.traces.trace import Trace, line_at
from darner.records.event import Event, Frame

_FRAME = re.compile(
    r"\s*+(?:[\w ]{1,40}\*)?([^@\s:=]*+|(?:global|module|eval) code|[gs]et [\w$]+)"
    r"@(\[native code\]|\S{1,2000}?(?::\d+:\d+|\.m?js:\d+| line \d+ > .*))$"
)
# Safari leaves the @ out for a nameless function, and Firefox's console puts a space there.
_BARE_FRAME = re.compile(
    r"(?: {4}(\S+) |(?=\S+:\d+:\d+$))((?:https?|file|webpack[\w-]*)://\S+:\d+)$"
)
_SAFARI_CONSOLE = re.compile(r"\t(?!at )(?:\(anonymous function\)|([\w$ ]+)) \((\S+:\d+)\)$")
_EVAL = re.compile(r" line (\d+) > .*")


def read(lines: list[str], at: int, floor: int) -> Trace | None:
    frames: list[Frame] = []
    while frame := _frame(line_at(lines, at + len(frames))):
        frames.append(frame)
    if not frames:
        return None
    raised, start = read_header(lines, at, floor)
    end = at + len(frames)
    # With no error above them, addresses such as `redis@10.0.0.1:6379:0` are not a stack.
    if not any(_is_script(frame) for frame in frames) or (len(frames) == 1 and not raised.type):
        return Trace(at, end, None)
    chain = (replace(raised, frames=tuple(reversed(frames))),)
    return Trace(start, end, Event(chain, platform="javascript"))


def _is_script(frame: Frame) -> bool:
    named = frame.file.endswith((".js", ".mjs", ".bundle", ".html", ".ts", ".tsx", ".jsx"))
    return named or ("/" in frame.file and frame.column is not None)


def _frame(line: str) -> Frame | None:
    found = _FRAME.match(line) or _BARE_FRAME.match(line) or _SAFARI_CONSOLE.match(line)
    return frame_at(_EVAL.sub(r":\1", found[2]), found[1]) if found else None
