"""Finds and hides secrets in text, code and events."""

import threading
from collections.abc import Iterable
from pathlib import Path

from darner.records.event import Event
from darner.redaction.events import scrub, scrub_trimmed
from darner.redaction.exact import exact_forms, find_exact, spellings
from darner.redaction.formats import find_formats, load_scanner
from darner.redaction.generic import find_generic
from darner.redaction.secret import Secret, hide, merged
from darner.redaction.trimming import fits

_learning = threading.Lock()


class Redactor:
    """`values` are known secrets. `cache` is a folder for the compiled rules. Thread-safe."""

    def __init__(self, values: Iterable[str] = (), *, cache: Path | None = None) -> None:
        self._values = {form for value in values for form in exact_forms(value)}
        self._cache = cache
        self._learned: frozenset[str] = frozenset()

    def load(self) -> None:
        """Load the scanner now, and not on first use. Other threads run meanwhile."""
        load_scanner(self._cache)

    def find(self, text: str) -> list[Secret]:
        """What `text` would hide, in order and without overlaps."""
        return merged([*self._find_certain(text), *find_generic(text, in_code=False)])

    def holds_secret(self, text: str) -> bool:
        """Only a known value or a provider's format counts, so a test's fixture doesn't."""
        return bool(self._find_certain(text))

    def text(self, text: str) -> str:
        """For logs, messages and command output. The number of lines stays."""
        return hide(text, [*self.find(text), *find_exact(text, self._learned)])

    def source(self, code: str) -> str:
        """For a repository's files: only literal credentials go. The number of lines stays."""
        found = [*self._find_certain(code), *find_generic(code, in_code=True)]
        self.learn(code[secret.start : secret.end] for secret in found)
        return hide(code, found)

    def learn(self, values: Iterable[str], *, any_length: bool = False) -> None:
        """From now on `text` hides these too, since code can print them with no name beside."""
        forms = [*map(spellings if any_length else exact_forms, values)]
        with _learning:
            self._learned = self._learned.union(*forms)

    def event(self, event: Event) -> Event:
        """Hides secrets, and swaps personal data for made-up values of the same shape."""
        return scrub(event, self._values, self._cache)

    def sample(self, event: Event) -> Event:
        """The same in bounded time: a large event is trimmed first."""
        return (scrub if fits(event) else scrub_trimmed)(event, self._values, self._cache)

    def _find_certain(self, text: str) -> list[Secret]:
        return [*find_exact(text, self._values), *find_formats(text, self._cache)]
