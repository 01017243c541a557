"""Picks out JSON objects that are spread over several lines of a text, as in Markdown."""

from collections.abc import Iterator

from darner.errors.flaw import Flaw, Unreadable
from darner.errors.formats.values import Record, decode_json
from darner.errors.traces.trace import indent

_MAX_CHARACTERS = 2**22


class IndentedJson:
    """Holds lines back from a lone `{` to the `}` under it. Other lines pass straight through."""

    def __init__(self) -> None:
        self._held: list[tuple[int, str]] = []
        self._size = 0

    def add(self, number: int, line: str) -> Iterator[tuple[int, str | Record | Flaw]]:
        if not self._held and line.strip() != "{":
            yield number, line
            return
        self._held.append((number, line))
        self._size += len(line) + 1
        opening = self._held[0][1]
        is_inside = not line.strip() or indent(line) > indent(opening)
        if len(self._held) > 1 and (not is_inside or self._size > _MAX_CHARACTERS):
            yield from self.finish()

    def finish(self) -> Iterator[tuple[int, str | Record | Flaw]]:
        held, self._held, self._size = self._held, [], 0
        text = "\n".join(line for _, line in held)
        try:
            yield from [(held[0][0], decode_json(text))] if held else []
        except Unreadable as error:
            # Node prints objects in the same way, with no quotes around their keys.
            if text.strip("{ \t\n").startswith('"'):
                yield held[0][0], Flaw(f"lines {held[0][0]} to {held[-1][0]}", str(error))
            yield from held
