"""Chooses which of an upload's findings become issues."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection, select

from darner.issues.told import Told, novelty_of
from darner.records.finding import Finding
from darner.records.statuses import Channel, IssueStatus
from darner.records.storing import from_document
from darner.sources.scanners.fates import TAKEN, Fate
from darner.sources.scanners.placing import Checkout
from darner.sources.scanners.sarif.reading import Result
from darner.sources.scanners.taking import FATES, Outcome, take, telling
from darner.store.tables.issues import issues
from darner.store.tables.told import told_issues


@dataclass(frozen=True)
class Known:
    finding: Finding
    issue_id: str
    status: str


def known_findings(connection: Connection, project_id: str) -> dict[str, Known]:
    """By fingerprint."""
    own = select(told_issues.c.told, issues.c.id, issues.c.status).join_from(told_issues, issues)
    own = own.where(told_issues.c.project_id == project_id, told_issues.c.channel == Channel.SARIF)
    known = {}
    for document, issue_id, status in connection.execute(own):
        told = from_document(document, Told)
        known[told.key] = Known(told.findings[0], issue_id, status)
    return known


def placed_results(
    results: Sequence[Result], checkout: Checkout, known: dict[str, Known], limit: int
) -> list[Result]:
    """Reads code only for findings that may be known, and for the worst `limit` new ones."""
    spots = {_spot(one.finding) for one in known.values()}
    placed, new = [], set[str]()
    for result in results:
        if result.fate or (len(new) >= limit and _spot(result.finding) not in spots):
            placed.append(replace(result, fate=result.fate or Fate.LEFT))
        elif isinstance(finding := checkout.place(result.finding), Fate):
            placed.append(replace(result, fate=finding))
        elif earlier := known.get(finding.fingerprint):
            impact = finding.security_impact or earlier.finding.security_impact
            placed.append(Result(replace(finding, security_impact=impact)))
        else:
            new.add(finding.fingerprint)
            placed.append(Result(finding))
    return placed


def _spot(finding: Finding) -> tuple[str, str, str]:
    return finding.scanner, finding.rule, finding.path


@dataclass
class Choice:
    """`room` is how many more may start a run."""

    connection: Connection
    project_id: str
    upload_id: str
    checkout: Checkout
    room: int
    dry_run: bool
    now: float

    def outcomes(self, results: Sequence[Result]) -> list[Outcome]:
        """Results with one fingerprint are one issue, which the worst of them stands for."""
        known, outcomes = known_findings(self.connection, self.project_id), []
        first: dict[str, Outcome] = {}
        for result in results:
            if result.fate:
                outcome = Outcome(result.fate)
            elif twin := first.get(key := result.finding.fingerprint):
                outcome = Outcome(Fate.KNOWN if twin.fate in TAKEN else twin.fate)
            else:
                outcome = first[key] = self._outcome(result.finding, known.get(key))
            outcomes.append(outcome)
        return outcomes

    def _outcome(self, finding: Finding, known: Known | None) -> Outcome:
        if known and known.status == IssueStatus.RESOLVED and not self.checkout.is_head:
            # The scan of an older commit may end after the fix has merged.
            return Outcome(Fate.KNOWN, known.issue_id)
        told = telling(Channel.SARIF, finding, self.checkout, self.upload_id)
        fate = FATES[novelty_of(self.connection, self.project_id, told)] if known else Fate.CREATED
        if fate in TAKEN:
            if self.room <= 0:
                return Outcome(Fate.LEFT)
            self.room -= 1
        if self.dry_run:
            return Outcome(fate, known.issue_id if known else None)
        return take(self.connection, self.project_id, told, self.now)
