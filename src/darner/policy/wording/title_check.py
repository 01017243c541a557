"""One check that a repository runs on titles or commit subjects."""

import re
from dataclasses import dataclass

USUAL_TYPES = (
    *("feat", "fix", "docs", "style", "refactor", "perf", "test", "build", "ci", "chore"),
    "revert",
)
_MAX_PATTERN_SUBJECT = 32


@dataclass(frozen=True)
class TitleCheck:
    """An empty list allows anything. With `lists_patterns`, entries are regular expressions."""

    types: tuple[str, ...] = ()
    barred_types: tuple[str, ...] = ()
    scopes: tuple[str, ...] = ()
    barred_scopes: tuple[str, ...] = ()
    needs_scope: bool = False
    max_length: int | None = None
    lists_patterns: bool = False

    def allows_type(self, name: str) -> bool:
        return self._allows(name, self.types, self.barred_types)

    def allows_scope(self, name: str) -> bool:
        return self._allows(name, self.scopes, self.barred_scopes)

    def _allows(self, name: str, allowed: tuple[str, ...], barred: tuple[str, ...]) -> bool:
        if any(self._matches(entry, name) is not False for entry in barred):
            return False
        return not allowed or any(self._matches(entry, name) for entry in allowed)

    def _matches(self, entry: str, name: str) -> bool | None:
        """None for a pattern that darner won't run, which then allows nothing and bars all."""
        if not self.lists_patterns or re.fullmatch(r"[\w/ -]*", entry):
            return entry == name
        if len(name) > _MAX_PATTERN_SUBJECT or _may_run_long(entry):
            return None
        try:
            # The action adds the anchors without a group, so `a|b` also matches `ax` and `xb`.
            return re.search(f"^{entry}$", name) is not None
        except (re.error, OverflowError):
            return None


def _may_run_long(pattern: str) -> bool:
    """A repeated group, or many repeats, can backtrack for hours on even a short name."""
    repeats, choices = sum(map(pattern.count, "*+{")), sum(map(pattern.count, "(?"))
    return bool(re.search(r"\)[*+{]", pattern)) or repeats > 3 or choices > 6 or len(pattern) > 500
