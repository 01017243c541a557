"""PHP's uncaught exceptions and fatal errors, and the traces that Laravel logs."""

import re

from darner.errors.logs.levels import starts_record
from darner.errors.traces.trace import Trace, ahead, behind, line_at, number
from darner.records.event import Event, Frame, Raised

_STACK = re.compile(r"\s*+(?:Stack trace:|\[stacktrace\])$")
_CALL = re.compile(r"\s*+#\d+ (?:\{main\}|(?:\[internal function\]|(.+?)\((\d{1,9})\)): ([^(]*))")
_THROWN_IN = re.compile(r'\s*+(?:thrown in .* on line \d+|"\}\s*(?:\[\])?$)')
_CLASS = r"[A-Z][\w\\]{0,200}+"
_HEADER = re.compile(
    rf"(?:Uncaught (?:exception ')?|^\s*+(?:Next )?|\] )({_CLASS})"
    rf"(?:: (?!Uncaught)|' with message |(?= in ))|\[object\] \(({_CLASS})\(code: [^)]{{0,20}}\): "
)
_PLACE = re.compile(r" (?:in|at) ((?:(?! in | at ).)+):(\d{1,9})\)?$")
# Unless it is asked for the stack, Monolog gives each exception's own place and no more.
_LOGGED = re.compile(rf"({_CLASS})\(code: [^)]{{0,20}}\): (.{{0,1000}}?) at (\S+):(\d{{1,9}})[),]")
_FATAL = re.compile(r"(?:^|PHP )((?:Fatal|Parse) error): ++(?!Uncaught)(.*)")
_FATAL_PLACE = re.compile(r" in ((?:(?! in ).)+) on line (\d{1,9})")


def read(lines: list[str], at: int, floor: int) -> Trace | None:
    trace = _read_error(lines, at, floor)
    if not trace:
        return None
    # With errors both logged and displayed, PHP prints each twice: the second without `PHP`.
    if line_at(lines, trace.end).startswith(("Fatal error: ", "Parse error: ")):
        second = _read_error(lines, trace.end + at - trace.start, trace.end)
        if second and second.event == trace.event and "PHP " in lines[trace.start]:
            return Trace(trace.start, second.end, trace.event)
    return trace


def _read_error(lines: list[str], at: int, floor: int) -> Trace | None:
    line = line_at(lines, at)
    if " on line " in line and (fatal := _FATAL.search(line)):
        place = _FATAL_PLACE.search(fatal[2])
        if not place:
            return None
        raised = Raised(fatal[1], fatal[2][: place.start()], (Frame(place[1], int(place[2])),))
        return Trace(at, at + 1, Event((raised,), platform="php"))
    if "[object] (" in line and ')"' in line and not _STACK.match(line_at(lines, at + 1)):
        return _read_logged(line, at)
    if not _STACK.match(line) or not _CALL.match(line_at(lines, at + 1)):
        return None
    raised, start, end = _read_link(lines, at, floor)
    chain = [raised]
    while (joint := line_at(lines, end).lstrip()).startswith(("Next ", "[previous exception]")):
        stack = next((index for index in ahead(lines, end) if _STACK.match(lines[index])), None)
        if stack is None:
            break
        raised, _, end = _read_link(lines, stack, end)
        chain.insert(len(chain) if joint.startswith("Next ") else 0, raised)
    end += bool(_THROWN_IN.match(line_at(lines, end)))
    return Trace(start, end, Event(tuple(chain), platform="php"))


def _read_logged(line: str, at: int) -> Trace | None:
    plain = re.sub(r'\\([\\/"])', r"\1", line.partition("[object] (")[2].partition(')"')[0] + ")")
    chain = [
        Raised(kind, message, (Frame(file, int(place)),))
        for kind, message, file, place in _LOGGED.findall(plain)
    ]
    return Trace(at, at + 1, Event(tuple(reversed(chain)), platform="php")) if chain else None


def _read_link(lines: list[str], at: int, floor: int) -> tuple[Raised, int, int]:
    """Each line names a call's place and the function called, which is the one a frame deeper."""
    start, kind, text = _read_header(lines, at, floor)
    thrown = _PLACE.search(text)
    places = [(thrown[1], thrown[2]) if thrown else ("", None)]
    functions: list[str | None] = []
    end = at + 1
    while call := _CALL.match(line_at(lines, end)):
        end += 1
        if call[3] is None:
            break
        places.append((call[1] or "", call[2]))
        # Laravel's traces are inside JSON, where backslashes are doubled.
        functions.append(call[3].replace("\\\\", "\\"))
    frames = [
        Frame(file, number(line), function)
        for (file, line), function in zip(places, [*functions, None], strict=True)
    ]
    # A built-in function has no file: PHP gives it the place of its call.
    frames = frames[1:] if len(places) > 1 and places[0] == places[1] else frames
    message = text[: thrown.start()] if thrown else text
    return Raised(kind, message.strip(), tuple(reversed(frames))), start, end


def _read_header(lines: list[str], at: int, floor: int) -> tuple[int, str | None, str]:
    for index in behind(at, floor):
        found = [*_HEADER.finditer(lines[index])]
        if found:
            telling = (one for one in found if one[2] or one[0].startswith("Uncaught"))
            header = next(telling, found[0])
            text = "\n".join([lines[index][header.end() :], *lines[index + 1 : at]])
            return index, (header[1] or header[2]).replace("\\\\", "\\"), text
        if starts_record(lines[index]):
            break
    return at, None, ""
