"""Says whose an intake key is, and asks the database about each at most once a second."""

import re

from starlette.concurrency import run_in_threadpool

from darner.issues.events.senders import Key, live_key
from darner.projects.instance import Instance
from darner.records.refusals import Forbidden, Unavailable

FRESH_SECONDS = 1.0
_KEY = re.compile(r"[0-9a-f]{32}")


class Keys:
    def __init__(self, instance: Instance) -> None:
        self._instance = instance
        self._known: dict[str, tuple[Key, float]] = {}
        self._refreshing: set[str] = set()

    async def find(self, text: str) -> Key:
        key, read_at = self._known.get(text, (None, 0.0))
        now = self._instance.now()
        # While one request asks the database, the others go by the last answer.
        if key and 0 <= now - read_at < FRESH_SECONDS * (2 if text in self._refreshing else 1):
            return key
        self._refreshing.add(text)
        try:
            key = await run_in_threadpool(self._read, text) if _KEY.fullmatch(text) else None
        except Unavailable:
            # The cause can name the database's host, and the sender may be a stranger.
            raise Unavailable("The key cannot be checked.", "Try again.", retry_after=5) from None
        finally:
            self._refreshing.discard(text)
        if key is None:
            self._known.pop(text, None)
            raise Forbidden("The key is unknown or revoked.", "Copy the project's DSN again.")
        self._known[text] = key, now
        return key

    def _read(self, text: str) -> Key | None:
        with self._instance.database.read() as connection:
            return live_key(connection, text)
