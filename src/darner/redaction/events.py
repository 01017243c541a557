"""Scrubs an event: one pass learns its secrets and personal data, and a second hides them."""

import re
from collections.abc import Callable
from functools import cache
from urllib.parse import unquote_plus

from darner.records.event import Event
from darner.redaction import shapes
from darner.redaction.exact import find_exact, spellings
from darner.redaction.generic import find_generic
from darner.redaction.personal import StandIns
from darner.redaction.secret import Secret, hide
from darner.redaction.walk import Holds, Place, rewrite

# Each learned value is sought in every string, so their number is bounded.
MAX_LEARNED = 300
_MIN_LEARNED_LENGTH = 4

# Sentry's Python SDK sends variables as reprs.
_REPR = re.compile(r"""b?(["'])(?P<value>.*)\1""", re.DOTALL)


def scrub(event: Event, find_certain: Callable[[str], list[Secret]]) -> Event:
    learned: set[str] = set()
    stand_ins = StandIns()

    @cache
    def find(text: str, place: Place) -> list[Secret]:
        if place.holds is Holds.IDENTIFIER:
            return find_certain(text)
        generic = find_generic(text, in_code=place.holds is Holds.CODE)
        return [*find_certain(text), *generic, *_find_by_name(text, place)]

    def learn(text: str, place: Place) -> str:
        for secret in find(text, place):
            learned.update(_worth_seeking(text[secret.start : secret.end], place))
        if place.holds is Holds.DATA:
            stand_ins.learn(text)
        return text

    rewrite(event, learn, Place(Holds.MESSAGE))
    longest = sorted(learned, key=lambda value: (-len(value), value))[:MAX_LEARNED]
    sought = {form for value in longest for form in spellings(value)}
    # A password such as `postgres` is also a word in paths and code, where it gives nothing away.
    unmistakable = set(filter(shapes.is_literal_credential, sought))

    @cache
    def conceal(text: str, place: Place) -> str:
        if place.holds in (Holds.IDENTIFIER, Holds.CODE):
            return hide(text, [*find(text, place), *find_exact(text, unmistakable)])
        return stand_ins.swap(hide(text, [*find(text, place), *find_exact(text, sought)]))

    scrubbed: Event = rewrite(event, conceal, Place(Holds.MESSAGE))
    return scrubbed


def _find_by_name(text: str, place: Place) -> list[Secret]:
    quoted = _REPR.fullmatch(text)
    start, end = quoted.span("value") if quoted else (0, len(text))
    return (
        [Secret(start, end, "generic")] if shapes.is_secret(text[start:end], place.secrecy) else []
    )


def _worth_seeking(value: str, place: Place) -> list[str]:
    """The value, and the credentials within it, such as the token of `Bearer TOKEN`."""
    within = filter(shapes.is_literal_credential, re.split(r"""[\s;,&"']+|=(?!=|$)""", value))
    # Among cookies, `theme=dark` is hidden where it stands, but `dark` is no secret elsewhere.
    whole = [] if place.inherited and not shapes.is_opaque(value) else [value]
    return [
        form
        for found in (*whole, *within)
        for form in (found, unquote_plus(found))
        if len(form) >= _MIN_LEARNED_LENGTH and not shapes.names_a_secret(form)
    ]
