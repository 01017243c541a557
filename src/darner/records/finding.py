"""A problem that a scanner found in code. A reviewer's remark on a fix is `review.Finding`."""

import hashlib
from dataclasses import dataclass

from darner.records.diagnosis import Category
from darner.records.review import Severity

OWN_SCANNER = "darner"


@dataclass(frozen=True)
class Finding:
    """Lines count from 1 in `commit`; a finding about a whole file has none.

    `symbol` is the function that it lies in, and `code` its lines, with secrets hidden.
    `key` is the scanner's own name for this finding, if it has one that lasts.
    """

    rule: str
    title: str
    explanation: str
    path: str
    line: int | None = None
    end_line: int | None = None
    severity: Severity = Severity.MINOR
    category: Category = Category.BUG
    security_impact: bool = False
    symbol: str | None = None
    code: str = ""
    commit: str | None = None
    scanner: str = OWN_SCANNER
    key: str | None = None

    @property
    def fingerprint(self) -> str:
        """Stays the same when the lines move, or the finding is told in other words."""
        code = "".join(self.code.split())
        # A model may point at another line of the function next time; a tool does not.
        spot = (self.symbol or code,) if self.scanner == OWN_SCANNER else (self.symbol, code)
        parts = (self.key,) if self.key else (self.rule, self.path, *spot)
        return hashlib.sha256(ascii((self.scanner, *parts)).encode()).hexdigest()

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path

    @property
    def culprit(self) -> str:
        return f"{self.symbol} ({self.path})" if self.symbol else self.place


def rank(severity: Severity) -> int:
    """Higher is worse."""
    return list(Severity).index(severity)
