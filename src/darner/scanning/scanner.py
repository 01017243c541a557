"""Scans a difference: one reading finds problems, and a second one confirms or rejects each."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from darner.fixing.conversation import Line, NoAnswer
from darner.fixing.journal import PlainJournal
from darner.fixing.shelf import Shelf
from darner.models.budget import Budget
from darner.models.interface import Model
from darner.policy.files.committed_secrets import learn_committed_secrets
from darner.records.conversation import Usage
from darner.records.failures import FailureCode, RunFailure
from darner.records.finding import Finding, rank
from darner.records.tree import Tree
from darner.redaction.redactor import Redactor
from darner.scanning.changes import changes_to_read
from darner.scanning.claims import MAX_CLAIMS, finding_of
from darner.scanning.passages import Batch, batches_of
from darner.scanning.readings import Reader


@dataclass(frozen=True)
class Difference:
    """`paths` are those that differ, as `git.diffs.paths_between` lists them."""

    base: Tree
    head: Tree
    paths: Sequence[str]


@dataclass(frozen=True)
class Scan:
    """`findings` are confirmed, most severe first. `truncated`: some changes were not read."""

    findings: tuple[Finding, ...] = ()
    rejected: int = 0
    files_read: int = 0
    truncated: bool = False
    usage: Usage = field(default_factory=Usage)


async def scan(difference: Difference, model: Model, budget: Budget, redactor: Redactor) -> Scan:
    """Raises RunFailure when the model fails, gives no answer, or the budget pays for no batch."""
    learn_committed_secrets(difference.head, redactor)
    base, head = Shelf(difference.base, redactor.source), Shelf(difference.head, redactor.source)
    changes, unread = changes_to_read(base, head, difference.paths)
    batches, left_out = batches_of(changes, head)
    reader = Reader(Line(model, budget, PlainJournal(), head.hide), base, head)
    read: list[Batch] = []
    findings: list[Finding] = []
    rejected = 0
    for batch in batches:
        try:
            confirmed, claimed = await _read_twice(reader, batch, redactor)
        except NoAnswer:
            detail = "The model would not report on the code in the form asked."
            raise RunFailure(FailureCode.NO_DIAGNOSIS, detail) from None
        except RunFailure as failure:
            if failure.code is FailureCode.BUDGET_EXHAUSTED and read:
                break
            raise
        read.append(batch)
        findings += confirmed
        rejected += claimed - len(confirmed)
    return Scan(
        tuple(sorted(_sharing_security(findings), key=lambda finding: -rank(finding.severity))),
        rejected,
        files_read=len({passage.change.path for batch in read for passage in batch}),
        truncated=unread or left_out or len(read) < len(batches),
        usage=budget.usage,
    )


def _sharing_security(findings: Sequence[Finding]) -> list[Finding]:
    """Whatever its rule, a finding in the function of a security one, or its fix, can show that."""
    sensitive = {(one.path, one.symbol) for one in findings if one.security_impact}
    return [replace(one, security_impact=(one.path, one.symbol) in sensitive) for one in findings]


async def _read_twice(
    reader: Reader, batch: Batch, redactor: Redactor
) -> tuple[list[Finding], int]:
    """The confirmed findings, and how many were claimed."""
    claimed = list(dict.fromkeys(await reader.claims(batch)))
    placed = [claim for claim in claimed if claim.is_about(batch)]
    claims = sorted(placed, key=lambda claim: -rank(claim.severity))[:MAX_CLAIMS]
    # Their order would tell the second reader which ones the first took most seriously.
    claims.sort(key=lambda claim: (claim.path, claim.line))
    verdicts = await reader.verdicts(batch, claims) if claims else []
    confirmed = [
        finding_of(claim, verdict, reader.head, redactor)
        for claim, verdict in zip(claims, verdicts, strict=True)
        if verdict and verdict.real
    ]
    return confirmed, len(claimed)
