"""Finding a frame's line and function in the text of a file."""

import re
from bisect import bisect
from collections import defaultdict
from functools import cached_property

from darner.errors.frames import function_name
from darner.records.event import Frame
from darner.records.tree import decode

_MAX_PLACES = 50
_WORD = re.compile(r"[\w$]+")
_DEFINITION = re.compile(
    r"\b(?:def|class|fn|function\*?|func(?: \([^()]*\))?) +(?:self\.)?([\w$]+)"
    r"|(?<![\w$])([\w$]++) *[=:] *(?:async\b|function\b|\([^()]*\)[^=()]{0,80}=>|[\w$]+ *=>)"
    r"|^\s*+(?>(?:[\w<>\[\]]+ )*)(?!(?:if|for|while|switch|catch)\b)([\w$]+)\([^()]*\)[^;()]*\{$"
)


def _squeezed(line: str) -> str:
    return "".join(line.split())


class SourceFile:
    """Lines are compared without their white space, and numbered from 1."""

    def __init__(self, content: bytes) -> None:
        self._lines = [decode(line) for line in content.splitlines()]

    def __len__(self) -> int:
        return len(self._lines)

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for number, line in enumerate(self._lines, 1):
            places[_squeezed(line)].append(number)
        return places

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(_WORD.findall("\n".join(self._lines)))

    @cached_property
    def _definitions(self) -> dict[str, list[int]]:
        definitions = defaultdict(list)
        for number, line in enumerate(self._lines, 1):
            if found := _DEFINITION.search(line[:200].rstrip()):
                definitions[found[found.lastindex or 0]].append(number)
        return definitions

    def definitions(self, frame: Frame) -> list[int]:
        return self._definitions.get(function_name(frame) or "", [])

    def find_code(self, frame: Frame) -> int | None:
        """Where the frame's line stands now."""
        code = _squeezed(frame.code or "")
        if not code:
            return None
        # SDKs shorten long lines, which can then be recognised only where they were.
        shortened = code.removeprefix("'{snip}").removesuffix("{snip}").removesuffix("...")
        if shortened != code and len(shortened) > 40 and shortened in self._text(frame.line or 0):
            return frame.line
        places = self._near(self._places.get(code, []), frame)
        if len(places) < 2:
            return places[0] if places else None
        return min(places, key=lambda line: self._doubt(frame, line))

    def find_surroundings(self, frame: Frame) -> int | None:
        """Where the frame's line stood, when it has changed and its neighbours have not."""
        places = {
            line - offset
            for offset, text in _neighbours(frame)
            for line in self._near(self._places.get(text, []), frame)
            if 0 < line - offset <= len(self)
        }
        best = min(places, key=lambda line: self._doubt(frame, line), default=None)
        return best if best and self._agreeing(frame, best) >= 2 else None

    def _text(self, line: int) -> str:
        return _squeezed(self._lines[line - 1]) if 0 < line <= len(self) else ""

    def _near(self, places: list[int], frame: Frame) -> list[int]:
        middle = bisect(places, frame.line or 0)
        return places[max(middle - _MAX_PLACES, 0) : middle + _MAX_PLACES]

    def _agreeing(self, frame: Frame, line: int) -> int:
        return sum(self._text(line + offset) == text for offset, text in _neighbours(frame))

    @cached_property
    def _all_definitions(self) -> list[int]:
        return sorted(line for lines in self._definitions.values() for line in lines)

    def _doubt(self, frame: Frame, line: int) -> tuple[int, bool, int]:
        """Least where the neighbours agree, then in the frame's function, then nearest."""
        above = bisect(self._all_definitions, line)
        inside = above > 0 and self._all_definitions[above - 1] in self.definitions(frame)
        return -self._agreeing(frame, line), not inside, abs(line - (frame.line or 0))


def _neighbours(frame: Frame) -> list[tuple[int, str]]:
    """The telling lines around a frame's own, each with its distance from it."""
    before = frame.before[-7:]
    around = [*enumerate(before, -len(before)), *enumerate(frame.after[:7], 1)]
    return [(offset, text) for offset, line in around if len(text := _squeezed(line)) > 5]
