"""Python tracebacks, with chains and exception groups."""

import re
from dataclasses import replace
from itertools import groupby

from darner.errors.logs.levels import is_level, logged_error, starts_record
from darner.errors.traces.trace import Trace, ahead, indent, line_at
from darner.records.event import Event, Frame, Raised

HEADER = "Traceback (most recent call last):"
_STACK_HEADERS = ("Stack (most recent call last):", "Call stack:")
_FRAME = re.compile(r'[\s|>]*+File "([^"]+)", line (\d{1,9})(?:, in (.+))?$')
_EXCEPTION = re.compile(r"\s*+([^\W\d][\w.<>]*+)(?:: ?(.*))?$")
_CLASS_NAME = re.compile(r"(?:^|\.)_?[A-Z]\w*[a-z]\w*$|\.(?:\w*error|timeout)$")
JOINT = re.compile(r"\s*+(?:The above exception was the direct|During handling of the above)")
_GUTTER = re.compile(r"\s*+(?:\| ?|\+[ -])")
_MEMBER_RULE = re.compile(r"\s*+\+[-+]")
_CARETS = re.compile(r"[\s^~]+$")
# What database drivers and SQLAlchemy add on lines of their own.
_DETAIL = re.compile(r"\s*+(?:DETAIL:|HINT:|CONTEXT:|LINE \d+:|\[SQL:|\[parameters:|\(Background)")
_VALIDATION = re.compile(r"\d+ validation errors? for ")
# AWS Lambda prints the exception above its traceback.
_LAMBDA = re.compile(r"\[ERROR\] ([\w.]+): (.*)")


def read(lines: list[str], at: int, floor: int) -> Trace | None:
    if not _FRAME.match(lines[at]):
        ends_here = at == len(lines) - 1 and lines[at].endswith(HEADER)
        return Trace(at, at + 1, None, cut_short=True) if ends_here else None
    headed = at > floor and lines[at - 1].endswith(HEADER)
    start = at - headed
    chain, end = _read_chain(lines, at)
    if start > floor and (above := _LAMBDA.match(lines[start - 1])) and not chain[-1].type:
        chain[-1] = replace(chain[-1], type=above[1], message=above[2])
        start -= 1
    elif start - 2 >= floor and JOINT.match(lines[start - 1]):
        chain[:0] = _never_raised(lines[start - 2])
        start -= 2
    if not headed and (not chain[-1].type or line_at(lines, at - 1).endswith(_STACK_HEADERS)):
        return Trace(start, end, None)
    return Trace(start, end, Event(tuple(chain), platform="python"), not chain[-1].type)


def _read_chain(lines: list[str], at: int) -> tuple[list[Raised], int]:
    chain: list[Raised] = []
    while True:
        if _GUTTER.match(line_at(lines, at)):
            group, at = _read_group(lines, at)
            chain += group
        else:
            raised, at = _read_link(lines, at)
            chain.append(raised)
        if not JOINT.match(line_at(lines, at)):
            return chain, at
        at += 2 if line_at(lines, at + 1).endswith(HEADER) else 1


def _read_group(lines: list[str], at: int) -> tuple[list[Raised], int]:
    """A group's members come first, since the group was raised after them."""
    end = at
    while _GUTTER.match(line_at(lines, end)):
        end += 1
    links: list[Raised] = []
    for is_rule, section in groupby(lines[at:end], lambda line: bool(_MEMBER_RULE.match(line))):
        bare = [_GUTTER.sub("", line, count=1) for line in section if not is_rule]
        body = [line for line in bare if line.strip() and not line.endswith(HEADER)]
        index = 0
        while index < len(body):
            raised, index = _read_link(body, index)
            links += [raised] if raised.type else []
            index += 1
    return [*links[1:], *links[:1]] or [Raised(None, "")], end


def _read_link(lines: list[str], at: int) -> tuple[Raised, int]:
    margin = max(indent(line_at(lines, at)) - 2, 0)
    frames, at = _read_frames(lines, at, margin)
    found = _EXCEPTION.match(line_at(lines, at))
    if not found or is_level(found[1]) or not (found[2] or _CLASS_NAME.search(found[1])):
        return Raised(None, "", frames), at
    end = _message_end(lines, at, margin)
    message = "\n".join([found[2] or "", *(line[margin:] for line in lines[at + 1 : end])])
    return Raised(found[1], message.strip(), frames), end


def _read_frames(lines: list[str], at: int, margin: int) -> tuple[tuple[Frame, ...], int]:
    frames: list[Frame] = []
    lost_indentation = line_at(lines, at).startswith("File")
    while line := line_at(lines, at):
        if found := _FRAME.match(line):
            frames.append(Frame(found[1], int(found[2]), found[3]))
        elif not frames:
            break
        elif indent(line) > margin or (lost_indentation and _is_code(lines, at)):
            if _FRAME.match(lines[at - 1]) and not _CARETS.match(line):
                frames[-1] = replace(frames[-1], code=line.strip())
        elif not _interrupts(lines, at, margin):
            break
        at += 1
    return tuple(frames), at


def _is_code(lines: list[str], at: int) -> bool:
    after_frame = _FRAME.match(lines[at - 1]) and not _never_raised(lines[at])
    return bool(after_frame or _CARETS.match(lines[at]))


def _interrupts(lines: list[str], at: int, margin: int) -> bool:
    """Python writes a traceback line by line, so another thread's log line can land inside it."""
    if not starts_record(lines[at]) or logged_error(lines[at]) is not None:
        return False
    for index in ahead(lines, at + 1):
        if not starts_record(lines[index]):
            return indent(lines[index]) > margin or bool(_never_raised(lines[index]))
    return False


def _never_raised(line: str) -> list[Raised]:
    """An exception that is printed with no traceback, as a cause can be."""
    found = _EXCEPTION.match(line)
    return [Raised(found[1], found[2] or "")] if found and _CLASS_NAME.search(found[1]) else []


def _message_end(lines: list[str], at: int, margin: int) -> int:
    """Nothing marks a message's end, so later lines count only when they clearly belong."""
    end = at + 1
    lists_fields = _VALIDATION.search(lines[at]) is not None
    for index in ahead(lines, at + 1):
        line = lines[index]
        if JOINT.match(line):
            return index
        if starts_record(line) or line.endswith(HEADER) or _FRAME.match(line):
            break
        belongs = indent(line) > margin or _DETAIL.match(line)
        if belongs and index - end <= lists_fields:
            end = index + 1
    return end
