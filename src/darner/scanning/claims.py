"""What the two readings answer, and the finding that a confirmed claim becomes."""

from dataclasses import replace
from enum import StrEnum

import msgspec

from darner.fixing.outline import enclosing
from darner.fixing.schemas import FLAG, NUMBER, TEXT, many, one_of, record, text
from darner.fixing.shelf import Shelf, clip_line
from darner.policy.files.flagged_secrets import with_code
from darner.records.conversation import Tool
from darner.records.diagnosis import Category
from darner.records.excerpts import excerpt, one_line
from darner.records.finding import Finding, rank
from darner.records.review import Severity
from darner.redaction.redactor import Redactor
from darner.scanning.passages import Batch

MAX_CLAIMS = 10
_MOST_LINES = 20


class Rule(StrEnum):
    """A closed list, since a rule is part of a finding's fingerprint."""

    WRONG_RESULT = "wrong-result"
    UNHANDLED_ERROR = "unhandled-error"
    BROKEN_CALLER = "broken-caller"
    DATA_LOSS = "data-loss"
    RACE_CONDITION = "race-condition"
    RESOURCE_LEAK = "resource-leak"
    UNBOUNDED_GROWTH = "unbounded-growth"
    SLOW_PATH = "slow-path"
    INJECTION = "injection"
    MISSING_ACCESS_CHECK = "missing-access-check"
    EXPOSED_DATA = "exposed-data"


_IMPROVEMENTS = (Rule.UNBOUNDED_GROWTH, Rule.SLOW_PATH)
SECURITY_RULES = (Rule.INJECTION, Rule.MISSING_ACCESS_CHECK, Rule.EXPOSED_DATA)


class Claim(msgspec.Struct, frozen=True):
    path: str
    line: int
    rule: Rule
    title: str
    explanation: str
    severity: Severity
    end_line: int | None = None
    security: bool | None = None

    @property
    def lines(self) -> range:
        last = min(max(self.end_line or 0, self.line), self.line + _MOST_LINES - 1)
        return range(self.line, last + 1)

    def is_about(self, batch: Batch) -> bool:
        """It starts at a line that exists, and takes in one that the change touched."""
        own = (passage for passage in batch if passage.change.path == self.path)
        return self.line >= 1 and any(each.touched.intersection(self.lines) for each in own)


class Claims(msgspec.Struct, frozen=True):
    findings: list[Claim]


class Verdict(msgspec.Struct, frozen=True):
    claim: int
    real: bool
    severity: Severity | None = None
    security: bool | None = None


class Verdicts(msgspec.Struct, frozen=True):
    verdicts: list[Verdict]


_WEIGHT = {"severity": one_of(Severity), "security": FLAG}
_CLAIM = record(
    "path line rule title explanation severity",
    path=TEXT,
    line=NUMBER,
    end_line=NUMBER,
    rule=one_of(Rule),
    title=text("What goes wrong, under 80 characters"),
    explanation=text("The input or state, and its wrong outcome"),
    **_WEIGHT,
)
# `why` comes before `real`, so that a model reasons before it decides.
_VERDICT = record("claim why real", claim=NUMBER, why=text("Briefly"), real=FLAG, **_WEIGHT)
REPORT = Tool("report_findings", "Give your findings.", record("findings", findings=many(_CLAIM)))
JUDGE = Tool("judge_claims", "Judge each claim.", record("verdicts", verdicts=many(_VERDICT)))


def finding_of(claim: Claim, verdict: Verdict, head: Shelf, redactor: Redactor) -> Finding:
    """It takes the lower severity of the two readings, and security impact from either."""
    lines = head.lines(claim.path)[claim.line - 1 : claim.lines[-1]]
    around = enclosing(head.outline(claim.path), claim.line)
    finding = Finding(
        rule=claim.rule.value,
        title=redactor.text(claim.title),
        explanation=redactor.text(claim.explanation),
        path=claim.path,
        line=claim.line,
        end_line=claim.line + len(lines) - 1,
        severity=min(claim.severity, verdict.severity or claim.severity, key=rank),
        category=Category.IMPROVEMENT if claim.rule in _IMPROVEMENTS else Category.BUG,
        security_impact=bool(claim.security or verdict.security or claim.rule in SECURITY_RULES),
        symbol=redactor.text(".".join(definition.name for definition in around)) or None,
    )
    finding = with_code(finding, lines, clip_line)
    return replace(
        finding,
        title=one_line(finding.title, 120) or claim.rule.value,
        explanation=excerpt(finding.explanation, 2000, head=1),
    )
