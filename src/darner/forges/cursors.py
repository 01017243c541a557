"""Where a poll of a forge's activity has got to.

A forge shows some things a little after their time, so each poll goes back over the last one's end.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

import msgspec

from darner.forges.records import Happening, PullChanged
from darner.policy.workflows.facts import ForgeKind
from darner.records.pulls import PullRequest


class Cursor(msgspec.Struct):
    kind: ForgeKind
    since: datetime
    # The ids from `since` on that were already handed out.
    given: list[str] = []

    @classmethod
    def read(cls, text: str | None, kind: ForgeKind) -> "Cursor | None":
        """None for another forge's too, so that the poll starts from now."""
        try:
            cursor = msgspec.json.decode(text or "", type=cls)
        except msgspec.DecodeError:
            return None
        return cursor if cursor.kind is kind else None

    def past(self, found: Iterable[Happening], settled: datetime) -> tuple[list[Happening], str]:
        """What is new, oldest first, and the next cursor. Nothing more shows before `settled`."""
        recent = {each.id: each for each in found if each.at >= self.since}.values()
        given, since = set(self.given), max(self.since, settled)
        new = sorted((each for each in recent if each.id not in given), key=lambda each: each.at)
        return new, str(Cursor(self.kind, since, sorted(e.id for e in recent if e.at >= since)))

    def __str__(self) -> str:
        return msgspec.json.encode(self).decode()


def pull_changed(pull: PullRequest, at: datetime) -> PullChanged:
    """Two changes can share a second, so what changed is part of the id."""
    state = repr((at.timestamp(), replace(pull, base_commit="")))
    digest = hashlib.sha256(state.encode()).hexdigest()[:16]
    return PullChanged(f"pull:{pull.number}:{digest}", pull.number, at)
