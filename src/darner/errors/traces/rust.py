"""Rust's panics, with or without a backtrace."""

import re
from dataclasses import replace

from darner.errors.logs.levels import starts_record
from darner.errors.traces.trace import Trace, ahead, line_at
from darner.records.event import Event, Frame, Raised

# Before 1.73 the message came first, in quotes.
_PANIC = re.compile(
    r"thread '[^']*' (?:\(\d+\) )?panicked at (?:'(.*)', )?([^']+?):(\d{1,9}):(\d{1,9}):?$"
)
_OLD_OPENING = re.compile(r"thread '[^']*' panicked at '")
_AFTER_MESSAGE = re.compile(r"\s*+(?:stack backtrace:|note: (?:run with|Some details))")
_CALL = re.compile(r"\s*+\d+: +(?:0x[0-9a-f]+ - )?(.+)")
_PLACE = re.compile(r"\s*+at (.+?):(\d{1,9})(?::(\d{1,9}))?$")
_SYMBOL_HASH = re.compile(r"::h[0-9a-f]{16}$|\[[0-9a-f]{8,16}\]")


def read(lines: list[str], at: int, floor: int) -> Trace | None:
    if "' panicked at " not in lines[at] and ") panicked at " not in lines[at]:
        return None
    end = _message_end(lines, at)
    column = max(lines[at].find("thread '"), 0)
    if _OLD_OPENING.match(lines[at], column):
        found = _PANIC.match(" ".join(lines[at:end]), column)
    else:
        found, end = _PANIC.match(lines[at], column), max(end, min(at + 2, len(lines)))
    if not found:
        return None
    message = found[1] or "\n".join(line.strip() for line in lines[at + 1 : end])
    panic = Frame(found[2], int(found[3]), column=int(found[4]))
    frames, end = _read_backtrace(lines, end)
    same = (
        n
        for n, one in enumerate(frames)
        if one.line == panic.line and one.file.endswith(panic.file)
    )
    if (index := next(same, None)) is not None:
        frames = frames[index:]
        panic = replace(panic, function=frames.pop(0).function)
    raised = Raised("panic", message, (*reversed(frames), panic))
    return Trace(at, end, Event((raised,), platform="rust"))


def _message_end(lines: list[str], at: int) -> int:
    for index in ahead(lines, at + 1):
        if _AFTER_MESSAGE.match(lines[index]):
            return index
        if starts_record(lines[index]) or "panicked at " in lines[index]:
            break
    return at + 1


def _read_backtrace(lines: list[str], at: int) -> tuple[list[Frame], int]:
    """Innermost first. A build without debug information names functions and no files."""
    frames = []
    if line_at(lines, at).endswith("stack backtrace:"):
        at += 1
        while call := _CALL.match(line_at(lines, at)):
            place = _PLACE.match(line_at(lines, at + 1))
            function = _SYMBOL_HASH.sub("", call[1])
            frames.append(
                Frame(place[1], int(place[2]), function) if place else Frame("", None, function)
            )
            at += 2 if place else 1
    return frames, at + line_at(lines, at).lstrip().startswith("note: ")
