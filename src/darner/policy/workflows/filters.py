"""The branch filters of `on: push`, asked about every branch that starts with a prefix."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_PIECE = re.compile(r"(\*\*?)|(\\.|\[[A-Za-z0-9-]++\]|[^\[\]{}?+\\])([?+]?)", re.DOTALL)


class _Piece(NamedTuple):
    """What one character must be, and how often it may come."""

    text: str
    optional: bool
    repeats: bool

    def takes(self, character: str) -> bool:
        if self.text in ("*", "**"):
            return self.text == "**" or character != "/"
        if self.text.startswith("["):
            ranges = re.findall(r"(.)(?:-(.))?", self.text[1:-1])
            return any(low <= character <= (high or low) for low, high in ranges)
        return character == self.text[-1]


def selects_some(patterns: Sequence[str], prefix: str) -> bool:
    """Whether a branch with this prefix may pass the list. The last matching pattern decides."""
    selected = all(pattern.startswith("!") for pattern in patterns)
    for pattern in patterns:
        if pattern.startswith("!"):
            selected = selected and not _matches_all(pattern[1:], prefix)
        else:
            selected = selected or _matches_some(pattern, prefix)
    return selected


def selects_all(patterns: Sequence[str], prefix: str) -> bool:
    """Whether every branch with this prefix is sure to pass the list."""
    selected = False
    for pattern in patterns:
        if pattern.startswith("!"):
            selected = selected and not _matches_some(pattern[1:], prefix)
        else:
            selected = selected or _matches_all(pattern, prefix)
    return selected


def _matches_some(pattern: str, prefix: str) -> bool:
    pieces = _pieces(pattern)
    return pieces is None or any(at < len(pieces) for at in _positions_after(pieces, prefix))


def _matches_all(pattern: str, prefix: str) -> bool:
    pieces = _pieces(pattern) or []
    return any(
        at < len(pieces) and pieces[at].text == "**" and all(p.optional for p in pieces[at:])
        for at in _positions_after(pieces, prefix)
    )


def _pieces(pattern: str) -> list[_Piece] | None:
    """None for a pattern that is malformed, or longer than a branch's name can be."""
    if len(pattern) > 255 or _PIECE.sub("", pattern):
        return None
    return [
        _Piece(
            stars or text, optional=bool(stars) or count == "?", repeats=bool(stars) or count == "+"
        )
        for stars, text, count in _PIECE.findall(pattern)
    ]


def _positions_after(pieces: list[_Piece], text: str) -> set[int]:
    """Which pieces can come next, once a text has been matched."""
    positions = _past_optional(pieces, {0})
    for character in text:
        taking = {at for at in positions if at < len(pieces) and pieces[at].takes(character)}
        staying = {at for at in taking if pieces[at].repeats}
        if not (positions := _past_optional(pieces, staying | {at + 1 for at in taking})):
            break
    return positions


def _past_optional(pieces: list[_Piece], positions: set[int]) -> set[int]:
    for at, piece in enumerate(pieces):
        if piece.optional and at in positions:
            positions.add(at + 1)
    return positions
