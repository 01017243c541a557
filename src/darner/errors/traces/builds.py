"""The errors of compilers and bundlers."""

import re

from darner.errors.traces.trace import Trace, ahead, line_at, number
from darner.records.event import Event, Frame, Raised

_FILE = r"(?P<file>(?:[A-Z]:)?[^\s:'\"<>|]++(?<=\w))"
_SOURCE = r"(?P<file>(?:[A-Z]:)?[^:'\"<>|]{1,300}?\.\w{1,6})"
_COMPILED = r"(?P<file>(?:[A-Z]:)?[^\s:]+\.(?:java|pyi?|[ch](?:c|pp)?|[cm]?[jt]sx?|css|vue))"
_LINE = r"(?P<line>\d{1,9})"
_TYPESCRIPT = r"error (?P<type>TS\d+): (?P<message>.+)"

# Errors that have their place and message on one line.
_WHOLE = [
    re.compile(r"\s*+(?:##\[error\])?" + pattern)
    for pattern in (
        rf"{_SOURCE}\({_LINE},\d+\): {_TYPESCRIPT}",
        rf"{_SOURCE}:{_LINE}:\d+ - {_TYPESCRIPT}",
        _TYPESCRIPT,
        rf"(?:vet: )?{_FILE}(?<=\.go):{_LINE}:\d+: (?P<message>.+)",
        # javac, gcc, clang, mypy, and esbuild inside Vite
        rf"{_COMPILED}:{_LINE}(?::\d+)?: (?:(?:fatal )?error|ERROR): (?P<message>.+)",
        rf"\[ERROR\] {_FILE}:\[{_LINE},\d+\] (?P<message>.+)",  # Maven
    )
]
# Lines that open an error whose message and place may come later.
_OPENING = re.compile(
    r"""\s*+(?:
        [✘X\xd7]\ \[ERROR\]\ (?P<esbuild>.+)
      | \[!\]\ (?:\(plugin\ [^)]+\)\ )?\w*Error:\ (?P<rollup>.+)
      | ERROR(?:\[\w+\])?\ in\ (?P<webpack>\.{0,2}/\S+|\S+\.\w+(?=[:( ]\d|$)).*
      | error(?:\[(?P<code>E\d+)\])?:\ (?P<rustc>.+)
      | error\ during\ build:$
      | Failed\ to\ (?:compile|type\ check)\.$
      | (?:Error:\ )?Turbopack\ build\ failed\ with\ \d+\ errors?:$
    )""",
    re.VERBOSE,
)
_PLACE = re.compile(
    rf"(?:^|(?<=[\s\[]))(?P<file>(?:[A-Z]:)?[^\s:'\"\[][^\s:'\"]{{0,300}}\.[a-z]{{1,6}})"
    rf"(?::| \(|\(| (?=\d+:\d)){_LINE}(?:[:,]\d|$)"
)
_PATH_ALONE = re.compile(r"\s*+(?:file: )?((?:[A-Z]:)?[^\s:]+\.[a-z]{1,6})(?::\d+){0,2}:?$")
_PREAMBLE = re.compile(
    r"(?:failed with \d+ errors?|Module build failed.*):$|^\s*+\[tsl\] ERROR in "
)
_STACK = re.compile(r"\s*+at .*:\d+:\d+\)?(?: \{)?$")
_MAVEN_HEADING = "[ERROR] COMPILATION ERROR"
_NEAR = 8
_WORDS = ("rror", "ERROR", ".go:", "Failed to ")


def read(lines: list[str], at: int, floor: int) -> Trace | None:
    line = lines[at]
    if not any(word in line for word in _WORDS):
        return None
    if line.startswith(_MAVEN_HEADING):
        return Trace(at, at + 1, None)
    if raised := _whole(line) or _opened(lines, at):
        return Trace(at, at + 1, Event((raised,), source="build"))
    return None


def _whole(line: str) -> Raised | None:
    found = next(filter(None, (pattern.match(line) for pattern in _WHOLE)), None)
    if not found:
        return None
    named = found.groupdict()
    frames = (Frame(named["file"], number(named["line"])),) if "file" in named else ()
    return Raised(named.get("type"), named["message"], frames)


def _opened(lines: list[str], at: int) -> Raised | None:
    opening = _OPENING.match(lines[at])
    if not opening:
        return None
    # Many programs print `error: …`.
    if opening["rustc"] and not line_at(lines, at + 1).lstrip().startswith("--> "):
        return None
    nearby = [lines[index] for index in ahead(lines, at)[:_NEAR] if not _STACK.match(lines[index])]
    said = (
        line for line in nearby[1:] if not _PREAMBLE.search(line) and not _PATH_ALONE.match(line)
    )
    message = opening["esbuild"] or opening["rollup"] or opening["rustc"] or next(said, lines[at])
    frames = _place(nearby, opening["webpack"])
    return _whole(message) or Raised(opening["code"], message.strip(), frames)


def _place(lines: list[str], file: str | None) -> tuple[Frame, ...]:
    """The first place named, up to where the next error starts."""
    for index, line in enumerate(lines):
        if index and _OPENING.match(line):
            break
        if found := _PLACE.search(line[:1000]):
            return (Frame(found["file"], int(found["line"])),)
        if not file and (alone := _PATH_ALONE.match(line)):
            file = alone[1]
    return (Frame(file),) if file else ()
