"""A tree as a model may see it: text only, no secret files, and secrets hidden."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import groupby

from darner.fixing.outline import Definition, outline
from darner.policy.files.kinds import is_secret_file
from darner.records.tree import Mode, Tree, decode, is_binary

MAX_FILE_BYTES = 2 * 2**20
MAX_LINE_CHARACTERS = 400


class Unreadable(Exception):
    """Its text tells the model why."""


@dataclass
class Shelf:
    tree: Tree
    hide: Callable[[str], str]
    _lines: dict[str, list[str]] = field(default_factory=dict)

    def lines(self, path: str) -> list[str]:
        """Secrets are hidden in the whole file, since a few lines of a key match no rule."""
        if path not in self._lines:
            lines = "\n".join(map(decode, self._content(path).splitlines()))
            self._lines[path] = self.hide(lines).split("\n")
        return self._lines[path]

    def can_read(self, path: str) -> bool:
        try:
            self._content(path)
        except Unreadable:
            return False
        return True

    def outline(self, path: str) -> tuple[Definition, ...]:
        return outline(path, self._content(path))

    def _content(self, path: str) -> bytes:
        if path not in self.tree.paths:
            raise Unreadable(f"{path} does not exist.")
        if is_secret_file(path):
            raise Unreadable(f"{path} may hold secrets, so it cannot be read.")
        if self.tree.mode(path) is Mode.SYMLINK:
            raise Unreadable(f"{path} is a link to {decode(self.tree.read(path))}.")
        if self.tree.size(path) > MAX_FILE_BYTES or is_binary(content := self.tree.read(path)):
            raise Unreadable(f"{path} is binary or too large to read.")
        return content

    def quote(self, path: str, numbers: Iterable[int]) -> str:
        """Runs of lines, each under a `path:first-last` heading."""
        lines = self.lines(path)
        wanted = sorted({number for number in numbers if 1 <= number <= len(lines)})
        blocks = []
        for _, run in groupby(enumerate(wanted), key=lambda found: found[1] - found[0]):
            span = [number for _, number in run]
            body = "\n".join(clip_line(lines[number - 1]) for number in span)
            blocks.append(f"@ {path}:{span[0]}-{span[-1]}\n{body}")
        return "\n".join(blocks)


def clip_line(line: str, limit: int = MAX_LINE_CHARACTERS) -> str:
    return line if len(line) <= limit else f"{line[:limit]}[…]"


@dataclass
class Selection:
    """Lines chosen for a prompt, most wanted first, until `room` characters are spent."""

    shelf: Shelf
    room: int
    chosen: dict[str, set[int]] = field(default_factory=dict)

    def add(self, path: str, *options: Iterable[int]) -> bool:
        """Take the first option that fits."""
        lines, have = self.shelf.lines(path), self.chosen.get(path, set())
        for option in options:
            new = {number for number in option if 1 <= number <= len(lines)} - have
            cost = sum(len(clip_line(lines[number - 1])) + 1 for number in new)
            if cost <= self.room:
                self.room -= cost + (len(path) + 12 if new else 0)
                self.chosen[path] = have | new
                return True
        return False

    def __str__(self) -> str:
        return "\n".join(
            self.shelf.quote(path, _bridged(numbers))
            for path, numbers in self.chosen.items()
            if numbers
        )


def _bridged(numbers: set[int]) -> set[int]:
    """A gap of a line or two costs less than the heading that would follow it."""
    return numbers | {
        n + step for n in numbers for gap in (2, 3) if n + gap in numbers for step in range(1, gap)
    }
