"""Reads YAML from a repository, within limits, and remembers where each key stands.

Values are built from the C parser's events. PyYAML's own loaders recurse in C, so deep nesting
crashes them, and they follow YAML 1.1, where the key `on` means true.
"""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

import yaml
from yaml._yaml import CParser

MAX_BYTES = 2**20
MAX_DEPTH = 64
# These two count what an alias stands for each time it is used, so walking a result is cheap.
MAX_VALUES = 200_000
MAX_CHARACTERS = 4 * MAX_BYTES

_WORDS: dict[str, object] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_TYPED = {f"tag:yaml.org,2002:{name}" for name in ("null", "bool", "int", "float")}
_NUMBER = re.compile(r"[-+]?[0-9]{1,30}(\.[0-9]{0,30})?")


class Unreadable(Exception):
    """`reason` completes "the file ...", as in "is larger than 1 MB". Lines count from 1."""

    def __init__(self, reason: str, line: int = 1) -> None:
        super().__init__(reason, line)
        self.reason = reason
        self.line = line

    def __str__(self) -> str:
        return f"{self.reason} (line {self.line})"


class Place(NamedTuple):
    """Where a key and its value stand. `start` and `end` count characters, after any BOM."""

    line: int
    column: int
    start: int
    end: int


class Table(dict[str, object]):
    """A YAML mapping. Keys are always text. A key merged in with `<<` has no place."""

    def __init__(self, line: int = 1, *, braced: bool = False) -> None:
        self.line = line
        self.braced = braced
        self.places: dict[str, Place] = {}

    def line_of(self, key: str) -> int:
        return self.places[key].line if key in self.places else self.line


def load_documents(content: bytes) -> list[object]:
    """Each document as dicts, lists and scalars. An unknown tag is dropped: `!Ref a` is "a"."""
    if len(content) > MAX_BYTES:
        raise Unreadable(f"is larger than {MAX_BYTES // 2**20} MB")
    try:
        return _Builder().build(CParser(content))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise Unreadable(f"is not valid YAML: {error.problem}", line) from None
    except yaml.reader.ReaderError as error:
        line = content.count(b"\n", 0, error.position) + 1
        raise Unreadable(f"is not valid YAML: {error.reason}", line) from None
    except UnicodeDecodeError:
        raise Unreadable("is not valid YAML: a tag is not UTF-8") from None


def first_document(content: bytes) -> object:
    """For settings that are only consulted: None when the file is empty or unreadable."""
    try:
        return next(iter(load_documents(content)), None)
    except Unreadable:
        return None


class _Anchored(NamedTuple):
    value: object
    values: int
    characters: int
    depth: int


@dataclass(slots=True)
class _Open:
    """A list or table being filled, with the builder's counts from when it began."""

    value: list[object] | Table
    event: Any = None
    values: int = 0
    characters: int = 0
    depth: int = 1
    key: Any = None


class _Builder:
    def __init__(self) -> None:
        self._documents: list[object] = []
        self._open = [_Open(self._documents)]
        self._anchors: dict[str, _Anchored] = {}
        self._values = 0
        self._characters = 0
        self._end = 0

    def build(self, parser: CParser) -> list[object]:
        handlers = {
            yaml.ScalarEvent: self._scalar,
            yaml.AliasEvent: self._alias,
            yaml.MappingStartEvent: self._begin,
            yaml.SequenceStartEvent: self._begin,
            yaml.MappingEndEvent: self._finish,
            yaml.SequenceEndEvent: self._finish,
        }
        event: Any
        while event := parser.get_event():
            if handle := handlers.get(type(event)):
                handle(event)
            if self._values > MAX_VALUES or self._characters > MAX_CHARACTERS:
                raise _at(event, "holds too much to read once its aliases are expanded")
        return self._documents

    def _scalar(self, event: Any) -> None:
        text = value = event.value
        self._values += 1
        self._characters += len(text)
        self._end = event.end_mark.index
        if event.implicit[0] or event.tag in _TYPED:
            if number := _NUMBER.fullmatch(text):
                value = float(text) if number[1] else int(text)
            else:
                value = _WORDS.get(text, text)
        if event.anchor:
            self._anchors[event.anchor] = _Anchored(value, 1, len(text), 0)
        self._add(value, event)

    def _alias(self, event: Any) -> None:
        if (anchored := self._anchors.get(event.anchor)) is None:
            raise _at(event, f"uses the alias *{event.anchor} before its anchor is complete")
        self._values += anchored.values
        self._characters += anchored.characters
        self._end = event.end_mark.index
        self._reach(anchored.depth, event)
        event.value = str(anchored.value) if anchored.depth == 0 else None
        self._add(anchored.value, event)

    def _begin(self, event: Any) -> None:
        self._reach(1, event)
        self._anchors.pop(event.anchor, None)
        value: list[object] | Table = []
        line = event.start_mark.line + 1
        if type(event) is yaml.MappingStartEvent:
            value = Table(line, braced=bool(event.flow_style))
        self._open.append(_Open(value, event, self._values, self._characters))
        self._values += 1

    def _finish(self, event: Any) -> None:
        done = self._open.pop()
        if done.event.flow_style:
            self._end = event.end_mark.index
        if isinstance(done.value, Table) and "<<" in done.value:
            _merge(done.value)
        if done.event.anchor:
            counts = self._values - done.values, self._characters - done.characters
            self._anchors[done.event.anchor] = _Anchored(done.value, *counts, done.depth)
        self._reach(done.depth, event)
        self._add(done.value, done.event)

    def _reach(self, depth: int, event: Any) -> None:
        """Notes that the open collection holds a value of this depth."""
        if len(self._open) - 1 + depth > MAX_DEPTH:
            raise _at(event, f"is nested more than {MAX_DEPTH} levels deep")
        self._open[-1].depth = max(self._open[-1].depth, depth + 1)

    def _add(self, value: object, event: Any) -> None:
        parent = self._open[-1]
        if isinstance(parent.value, list):
            parent.value.append(value)
        elif parent.key is not None:
            key, mark = parent.key.value, parent.key.start_mark
            parent.value[key] = value
            parent.value.places[key] = Place(mark.line + 1, mark.column, mark.index, self._end)
            parent.key = None
        elif isinstance(value, list | dict):
            raise _at(event, "has a list or a mapping as a key")
        elif event.value in parent.value:
            raise _at(event, f"sets the key {event.value[:60]!r} twice")
        else:
            parent.key = event


def _merge(table: Table) -> None:
    merged = table.pop("<<")
    for source in merged if isinstance(merged, list) else [merged]:
        if not isinstance(source, dict):
            raise Unreadable("merges something other than a mapping", table.line_of("<<"))
        for key, value in source.items():
            table.setdefault(key, value)


def _at(event: Any, reason: str) -> Unreadable:
    return Unreadable(reason, event.start_mark.line + 1)
