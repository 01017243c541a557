"""Gives an exception one id, though the spans that it passes come in separate requests."""

from typing import NamedTuple

from darner.errors.formats.otlp import Span
from darner.issues.events.ids import digest
from darner.records.memo import Memo

_MAX_SIGHTINGS = 50
_SIGHTING_BYTES = 500


class _Sighting(NamedTuple):
    span: Span
    number: int
    id: str


class SpanIds:
    """For one thread. What it forgets, as in a restart, can count twice but is never lost."""

    def __init__(self) -> None:
        self._seen: Memo[str, list[_Sighting]] = Memo(2**22)

    def id_of(self, alike: str, span: Span, number: int) -> str:
        """`alike` stands for a trace, type and message. `number` tells those of one span apart."""
        earlier = self._seen.get(alike, [])
        if again := [one for one in earlier if (one.span.id, one.number) == (span.id, number)]:
            return again[0].id
        nested = (
            one.id
            for one in earlier
            if one.number == number and (_encloses(span, one.span) or _encloses(one.span, span))
        )
        made = next(nested, None) or digest(alike, span.id, number)
        sightings = [*earlier[1 - _MAX_SIGHTINGS :], _Sighting(span, number, made)]
        self._seen.keep(alike, sightings, _SIGHTING_BYTES)
        return made


def _encloses(outer: Span, inner: Span) -> bool:
    """Where a span between them is missing, only their times tell."""
    if inner.parent in (outer.id, outer.parent):
        return inner.parent != outer.parent
    return 0 < outer.start <= inner.start and inner.end <= outer.end
