"""Works off the reviews that are due, and decides what each failure means for one."""

import logging
import traceback
from contextlib import suppress

from darner.forges import interface
from darner.git import mirror
from darner.projects.instance import Instance
from darner.projects.secrets import redactor_for
from darner.records import refusals
from darner.records.failures import FailureCode, RunFailure
from darner.records.problem import Outage, Problem
from darner.runs.claim import Lost, Wait
from darner.sources.forge.pauses import pause_after
from darner.sources.review.codes import Reason, ReviewCode
from darner.sources.review.rules import ReviewStatus
from darner.sources.review.steps import publish, scan
from darner.sources.review.turns import MAX_ATTEMPTS, Turn, next_turn

# A run's own words for these speak of fixes and diagnoses.
_OF_THE_SCAN = {
    FailureCode.BUDGET_EXHAUSTED: ReviewCode.OVER_LIMIT,
    FailureCode.TIMED_OUT: ReviewCode.OVER_LIMIT,
    FailureCode.NO_DIAGNOSIS: ReviewCode.NO_ANSWER,
}

_log = logging.getLogger(__name__)


def work_reviews(instance: Instance) -> None:
    """Periodic: one review at a time, until none is due. Idle, it costs one read of an index."""
    while turn := next_turn(instance):
        with suppress(Lost):
            _attempt(turn)


def _attempt(turn: Turn) -> None:
    review = turn.review
    try:
        if review.attempts > MAX_ATTEMPTS[review.status]:
            raise refusals.Conflict.of(ReviewCode.INTERRUPTED)
        with turn.instance.database.write() as connection:
            turn.go_on(connection)
        (scan if review.status == ReviewStatus.SCANNING else publish)(turn)
    except (Lost, refusals.Unavailable):
        raise
    except Exception as failure:
        _recover(turn, failure)


def _recover(turn: Turn, failure: Exception) -> None:
    pause = pause_after(turn.review.attempts, failure)
    match failure:
        case Wait(code=FailureCode() as code):
            turn.put_off(Reason.of(code), failure.seconds, counts=False)
        case RunFailure(code=FailureCode.MODEL_UNAVAILABLE):
            turn.put_off(Reason.of(failure.code, failure.detail), pause, counts=True)
        case RunFailure():
            own = _OF_THE_SCAN.get(failure.code)
            turn.fail(Reason.of(own) if own else Reason.of(failure.code, failure.detail))
        case refusals.Refusal(code=ReviewCode() as refused):
            turn.fail(Reason.of(refused))
        case Outage():
            reason = Reason.of(ReviewCode.FORGE_TROUBLE, failure.cause)
            turn.put_off(reason, pause, counts=not isinstance(failure, interface.RateLimited))
        case interface.ForgeError() | mirror.RemoteError():
            turn.fail(Reason.of(ReviewCode.FORGE_TROUBLE, failure.cause, failure.remedy))
        case Problem():
            turn.fail(Reason.of(FailureCode.INTERNAL_ERROR, failure.cause, failure.remedy))
        case _:
            hide = redactor_for(turn.instance, turn.review.project_id).text
            told = hide("".join(traceback.format_exception(failure)))
            _log.error("review %s hit a fault\n%s", turn.review.id, told)
            turn.fail(Reason.of(FailureCode.INTERNAL_ERROR, f"{type(failure).__name__}."))
