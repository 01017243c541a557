"""The ids by which an event that is sent twice counts once."""

import hashlib
import re
import secrets
from collections import OrderedDict

_EVENT_ID = re.compile(r"[0-9a-f]{32}")
_REMEMBERED = 20_000


def event_id(given: str | None) -> str:
    """32 hex digits, whatever the sender wrote."""
    if not given:
        return secrets.token_hex(16)
    bare = given.replace("-", "").lower()
    return bare if _EVENT_ID.fullmatch(bare) else digest(given)


def digest(*facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]


class DerivedIds:
    """For events that come with no id. The same stream gives the same ids each time.

    Events that are alike in every fact are numbered, so each of them counts.
    """

    def __init__(self) -> None:
        self._seen: OrderedDict[str, int] = OrderedDict()

    def next(self, *facts: object) -> str:
        alike = digest(*facts)
        number = self._seen[alike] = self._seen.pop(alike, 0) + 1
        if len(self._seen) > _REMEMBERED:
            self._seen.popitem(last=False)
        return digest(alike, number)
