"""Brings a handover up to the production branch's tip, with a proof from there."""

from dataclasses import replace

from darner.git.merging import Conflict
from darner.git.repository import Repository
from darner.proof.moved import AlreadyFixed, prove_on_head
from darner.proof.workshop import Workshop
from darner.publishing.handover import Handover
from darner.publishing.outcomes import Skipped
from darner.records.event import MappedError
from darner.records.proof import ProofStatus, Script
from darner.records.skips import SkipCode
from darner.redaction.redactor import Redactor


async def on_tip(
    handover: Handover,
    repository: Repository,
    workshop: Workshop,
    redactor: Redactor,
    error: MappedError | None = None,
    script: Script | None = None,
) -> Handover | Skipped:
    """Call it once, before `publish`, and store the result: a retry needs the same base.

    `repository` is the mirror, just fetched, and `workshop` is for the handover's base.
    """
    tip = repository.tip(handover.production_branch)
    if tip is None or tip == handover.base:
        return handover
    patch, verdict = handover.fix.patch, handover.verdict
    moved = await prove_on_head(
        repository, workshop, tip, patch, verdict, redactor.text, error, script
    )
    where = f"{handover.production_branch} at {tip[:12]}"
    if isinstance(moved, AlreadyFixed):
        return Skipped.of(SkipCode.ALREADY_FIXED, f"It is fixed on {where}.")
    if isinstance(moved, Conflict):
        return Skipped.of(SkipCode.BASE_MOVED, f"The fix conflicts with {where}.")
    if moved.verdict.proof.status is ProofStatus.REFUTED:
        return Skipped.of(SkipCode.BASE_MOVED, f"The fix does not hold on {where}.")
    fix = replace(handover.fix, patch=moved.patch)
    return replace(handover, base=tip, fix=fix, verdict=moved.verdict)
