"""What a forge's refusal or outage means for the run that met it."""

from collections.abc import Callable
from typing import TypeVar

from darner.delivery.handover.progress import note_progress
from darner.forges.interface import RateLimited, Unavailable
from darner.projects.secrets import redactor_for
from darner.publishing.outcomes import Skipped
from darner.publishing.refusals import ending_in_a_code
from darner.records.failures import FailureCode
from darner.records.skips import SkipCode
from darner.records.statuses import RunStatus
from darner.records.storing import to_document
from darner.runs.claim import Claim, Wait
from darner.runs.endings import Ending

Outcome = TypeVar("Outcome")


def through(claim: Claim, step: Callable[[], Outcome | Skipped]) -> Outcome:
    """What the step gives. A refusal ends the run, and an outage puts it back in the queue."""
    hide = redactor_for(claim.instance, claim.run.project_id).text
    waiting = FailureCode.REPOSITORY_UNAVAILABLE
    try:
        outcome = ending_in_a_code(step)()
    except RateLimited as limit:
        raise Wait(waiting, max(1, limit.retry_after), hide(limit.cause)) from None
    except Unavailable as outage:
        if not claim.is_last_attempt:
            raise claim.retry(waiting, hide(outage.cause)) from None
        outcome = Skipped(SkipCode.PUBLISH_FAILED, outage.cause, outage.remedy)
    if isinstance(outcome, Skipped):
        raise ending_for(claim, outcome)
    return outcome


def ending_for(claim: Claim, skipped: Skipped) -> Ending:
    if skipped.code is SkipCode.UNGATED_WORKFLOWS:
        with claim.write() as connection:
            held = to_document(skipped.held_workflows)
            note_progress(connection, claim.run.id, held_workflows=held)
    hide = redactor_for(claim.instance, claim.run.project_id).text
    detail = " ".join([skipped.detail, *(broken.message for broken in skipped.violations)]).strip()
    return Ending(RunStatus.COMPLETED, None, skipped.code, hide(detail), hide(skipped.remedy))
