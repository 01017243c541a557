"""What JavaScript engines share: the `Type: message` above the frames, and a frame's place."""

import re

from darner.errors.logs.levels import starts_record
from darner.errors.traces.trace import behind, indent, line_at, number
from darner.records.event import Frame, Raised

_CODE = r"(?: \[[\w.-]+\])?"
# `console.error("Error:", error)` puts a label before the real type.
_USUAL_HEADER = re.compile(
    rf"(?<![\w$.'\"])(?:Error: )?((?:[A-Z][\w$]{{0,80}})?(?:Error|Exception)){_CODE}(?:: ?(.*))?$"
)
_ANY_HEADER = re.compile(
    rf"\s*+(?:Uncaught (?:\(in promise\) )?|\[?cause\]?: |[cC]aused by: )?"
    rf"([A-Za-z_$][\w$.]*+){_CODE}(?:: ?(.*))?$"
)
_CLASS_NAME = re.compile(r"[A-Z][a-z]++[A-Z]\w*+")
_LABELLED_HEADER = re.compile(rf"(?<!\S)({_CLASS_NAME.pattern}){_CODE}: (.*)")
_SOURCE_EXCERPT = re.compile(r"\s*+>? *\d+ \|")
EMITTED = re.compile(r"\s*+Emitted '\w+' event.* at:$")
_PLACE = re.compile(r"(.+?)(?::(\d{1,9}))?(?::(\d{1,9}))?$")


def frame_at(place: str, function: str | None) -> Frame:
    found = _PLACE.match(place)
    if not found:
        return Frame("", function=function)
    return Frame(found[1], number(found[2]), function or None, number(found[3]))


def read_header(lines: list[str], at: int, floor: int) -> tuple[Raised, int]:
    """The exception above the first frame, and the line that it starts on."""
    above = lines[at - 1] if at > floor else ""
    nearest = _ANY_HEADER.match(above) or _LABELLED_HEADER.search(above)
    if not (nearest and _CLASS_NAME.fullmatch(nearest[1])) or _USUAL_HEADER.search(above):
        for index in behind(at, floor):
            if found := _header(lines, index):
                return Raised(found[1], _message(found[2], lines[index:at])), index
            if starts_record(lines[index]) and not _ANY_HEADER.match(lines[index]):
                break
    if nearest:
        return Raised(nearest[1], nearest[2] or ""), at - 1
    return Raised(None, ""), at


def _header(lines: list[str], at: int) -> re.Match[str] | None:
    """A class of any name counts under the caret with which Node marks an uncaught throw."""
    if _SOURCE_EXCERPT.match(lines[at]):
        return None
    under_caret = line_at(lines, at - 1).strip() == "^"
    return _USUAL_HEADER.search(lines[at]) or (
        _ANY_HEADER.match(lines[at]) if under_caret else None
    )


def _message(first: str | None, header: list[str]) -> str:
    kept = [first or ""]
    for line in header[1:]:
        if _SOURCE_EXCERPT.match(line) or EMITTED.match(line):
            break
        kept.append(line[min(indent(line), indent(header[0])) :])
    return "\n".join(kept).strip()
