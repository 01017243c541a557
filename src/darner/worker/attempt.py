"""One attempt at a claimed run. Whatever happens, the run ends or goes back to the queue."""

import asyncio
import logging
import threading
import time
import traceback
from contextlib import suppress

from darner.delivery.handover.handing_over import hand_over
from darner.delivery.handover.preparing import prepare
from darner.projects.instance import Instance
from darner.projects.links import link_of
from darner.projects.secrets import redactor_for
from darner.records.concurrency import abandon
from darner.records.failures import FailureCode
from darner.records.log_subject import about_run
from darner.records.problem import Problem
from darner.records.refusals import Unavailable
from darner.records.skips import SkipCode
from darner.runs.brief import brief_of
from darner.runs.claim import MAX_ATTEMPTS, Claim, Lost, Wait, begin_attempt
from darner.runs.endings import Ending, end_run, ending_without_fix
from darner.runs.working import result_at

_WATCH_SECONDS = 0.25
_CLAIM_SECONDS = 1

_log = logging.getLogger(__name__)


def attempt(instance: Instance, run_id: str, number: int, stopping: threading.Event) -> None:
    """It has an event loop of its own, so that one run's git calls hold up no other."""
    with about_run(run_id), suppress(Lost):
        claim = begin_attempt(instance, run_id, number)
        _log.info("attempt %d begins", claim.run.attempts)
        try:
            asyncio.run(_watched(claim, stopping))
        except Ending as ending:
            end_run(claim, ending)
            _log.info("run %s %s: %s", run_id, ending.status, ending.failure or ending.skipped)
        except Wait as wait:
            claim.put_back(wait)
            _log.info("back in the queue%s", f": {wait.code}" if wait.code else "")
        except Lost:
            _log.info("the attempt ends: the run was cancelled, or has gone to another worker")
        except Unavailable:
            raise
        except Exception as fault:
            end_run(claim, _ending_after(claim, fault))
        else:
            _log.info("its fix is handed over")


def _ending_after(claim: Claim, fault: Exception) -> Ending:
    """A run's copy of the repository goes with its link or its project, and that is no fault."""
    run = claim.run
    with claim.instance.database.read() as connection:
        claim.check(connection)
        brief, link = brief_of(connection, run.id), link_of(connection, run.project_id)
    if brief and brief.repository not in (None, link and link.identity):
        return Ending.skipping(SkipCode.REPOSITORY_CHANGED)
    hide = redactor_for(claim.instance, run.project_id).text
    _log.error("run %s hit a fault\n%s", run.id, hide("".join(traceback.format_exception(fault))))
    detail = hide(str(fault)) if isinstance(fault, Problem) else f"{type(fault).__name__}."
    return Ending.failed(FailureCode.INTERNAL_ERROR, detail)


async def _watched(claim: Claim, stopping: threading.Event) -> None:
    """Ends the work, with its sandbox and its calls, once the run is cancelled or darner stops."""
    work, checked = asyncio.create_task(_work(claim)), time.monotonic()
    try:
        while not (await asyncio.wait([work], timeout=_WATCH_SECONDS))[0]:
            if stopping.is_set():
                raise Wait(None)
            if time.monotonic() - checked < _CLAIM_SECONDS:
                continue
            checked = time.monotonic()
            # A call that is being billed is worth keeping through a short outage.
            with suppress(Unavailable), claim.instance.database.read() as connection:
                claim.check(connection)
        work.result()
    finally:
        await abandon(work)


async def _work(claim: Claim) -> None:
    if claim.run.attempts > MAX_ATTEMPTS:
        detail = f"The run was cut off {MAX_ATTEMPTS} times."
        raise Ending.failed(FailureCode.ATTEMPTS_EXHAUSTED, detail)
    site = prepare(claim)
    result = await result_at(site)
    is_request = site.task.kind in ("text", "report") and not site.brief.earlier
    if ending := ending_without_fix(result, asked_in_words=is_request):
        raise ending
    await hand_over(site, result)
