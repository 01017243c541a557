"""Ruby's backtraces: uncaught, or as Logger, Rails, Sinatra and Sidekiq print them."""

import re
from dataclasses import replace

from darner.errors.logs.levels import logged_error, starts_record
from darner.errors.traces.trace import Trace, ahead, behind, line_at
from darner.records.event import Event, Frame, Raised

# Rails puts a request's tags, in brackets, before every line.
_FRAME = re.compile(
    r"\s*+(?>(?:\[[^\]]*+\] )*)"
    r"(from )?((?:\w:|<\w+:)?[^:]{1,1000}):(\d{1,9}):in [`']([^']*)'(?:: (.*))?$"
)
_CLASS = r"[A-Z]\w*+(?>(?:::[A-Z]\w*+)*)"
_CLASS_LAST = re.compile(rf" ?\(({_CLASS})\)$")
_CLASS_FIRST = re.compile(
    rf"(?:^|Caused by: |[-:\]] )({_CLASS})(?<=[a-z])(?: \((?=.*\):$|[^)]*$)| - |: )(.*?)(?:\)?:)?$"
)
# On a terminal, Ruby 2.5 to 2.7 number the callers and print the error last.
_NUMBERED = re.compile(r"\s*+\d+: (from .*)")
_ELIDED = re.compile(r"\s*+\.\.\. \d+ levels\.\.\.")


def read(lines: list[str], at: int, floor: int) -> Trace | None:
    if ": from " in lines[at] and _NUMBERED.match(lines[at]):
        return _read_numbered(lines, at)
    found = _FRAME.match(lines[at])
    if not found:
        return None
    if found[5] is None:
        frames, end = _read_frames(lines, at)
        raised, start = _read_logged_header(lines, at, floor)
        return Trace(start, end, Event((replace(raised, frames=frames),), platform="ruby"))
    raised, end = _read_uncaught(lines, at)
    chain = [raised]
    while (found := _FRAME.match(line_at(lines, end))) and found[5] is not None:
        cause, after = _read_uncaught(lines, end)
        if not _is_cause(cause, chain[-1]):
            break
        chain.append(cause)
        end = after
    return Trace(at, end, Event(tuple(reversed(chain)), platform="ruby") if raised.type else None)


def _read_numbered(lines: list[str], at: int) -> Trace:
    callers: list[str] = []
    while numbered := _NUMBERED.match(line_at(lines, at + len(callers))):
        callers.append(numbered[1])
    end = at + len(callers)
    found = _FRAME.match(line_at(lines, end))
    if not found or found[5] is None:
        return Trace(at, end, None)
    raised, _ = _read_uncaught([lines[end], *reversed(callers)], 0)
    return Trace(at, end + 1, Event((raised,), platform="ruby"))


def _read_frames(lines: list[str], at: int) -> tuple[tuple[Frame, ...], int]:
    frames = []
    while (found := _FRAME.match(line_at(lines, at))) or _ELIDED.match(line_at(lines, at)):
        if found and found[5] is not None:
            break
        frames += [Frame(found[2], int(found[3]), found[4])] if found else []
        at += 1
    return tuple(reversed(frames)), at


def _read_uncaught(lines: list[str], at: int) -> tuple[Raised, int]:
    """The first frame shares its line with the message, which may go on for more."""
    first = _FRAME.match(lines[at])
    assert first
    callers = at + 1
    for index in ahead(lines, at + 1):
        if (found := _FRAME.match(lines[index])) or starts_record(lines[index]):
            callers = index if found and found[1] else callers
            break
    frames, end = _read_frames(lines, callers)
    kind = _CLASS_LAST.search(first[5])
    raising = Frame(first[2], int(first[3]), first[4])
    return Raised(kind and kind[1], _CLASS_LAST.sub("", first[5]), (*frames, raising)), end


def _is_cause(cause: Raised, raised: Raised) -> bool:
    """Ruby prints a cause with no label. It shares its callers with the `rescue` that followed."""
    rescuer = _method(raised.frames[-1])
    rescuers = {_method(one) for one in raised.frames if "rescue in " in (one.function or "")}
    return (
        (cause.type, cause.frames) != (raised.type, raised.frames)
        and (len(raised.frames) == 1 or cause.frames[0] == raised.frames[0])
        and cause.frames[-1] != raised.frames[-1]
        and not (rescuers | {rescuer}).isdisjoint(map(_method, cause.frames))
    )


def _method(frame: Frame) -> tuple[str, str]:
    return frame.file, (frame.function or "").removeprefix("rescue in ")


def _read_logged_header(lines: list[str], at: int, floor: int) -> tuple[Raised, int]:
    last = _CLASS_LAST.search(lines[at - 1]) if at > floor else None
    for index in behind(at, floor):
        line = lines[index]
        if last and starts_record(line):
            return Raised(last[1], _CLASS_LAST.sub("", logged_error(line) or line)), index
        if not last and (found := _CLASS_FIRST.search(line[:1000])):
            return Raised(found[1], found[2]), index
        if starts_record(line):
            break
    if last:
        return Raised(last[1], lines[at - 1][: last.start()].strip()), at - 1
    return Raised(None, ""), at
