"""Tests that fail only because they name what the fix adds: a failure to import by another road."""

import re
from collections.abc import Collection, Iterable

from darner.records.patch import Patch

_DEFINITION = re.compile(
    r"(?:\b(?:def|class|function\*?|const|let|var) +|\bexports\.)([\w$]+)|^([\w$]+) *[:=]"
)
_PUBLISHES = re.compile(r"(?:export (?:\{|\*)|module\.exports *= *\{|from \S+ import )(.*)")
_MISSING = re.compile(
    r"(?:NameError: name|module '[\w.]+' has no attribute|> does not have the attribute) '(\w+)'"
    r"|(?<![\w$])([\w$]++)\)? is not (?:a function|a constructor|defined)"
)


def new_names(source: Patch) -> frozenset[str]:
    """What these changes define or export, and did not before."""
    return frozenset(
        name
        for change in source
        for name in _names(change.added_lines) - _names(change.removed_lines)
    )


def misses_one_of(names: Collection[str], output: str) -> bool:
    return any((found[1] or found[2]) in names for found in _MISSING.finditer(output))


def _names(lines: Iterable[tuple[int, str]]) -> set[str]:
    names = set()
    for _, text in lines:
        names |= {found[1] or found[2] for found in _DEFINITION.finditer(text)}
        if listed := _PUBLISHES.match(text):
            names |= set(re.findall(r"[\w$]+", listed[1]))
    return names
