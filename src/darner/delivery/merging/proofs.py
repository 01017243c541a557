"""Proves waiting fixes again where the base branch has moved, apart from all checks and runs."""

import asyncio
import logging
import threading
import time
from dataclasses import replace

from sqlalchemy import func, select, update

from darner.delivery.handover.progress import progress_of
from darner.delivery.merging.records import merge_columns, merge_of
from darner.delivery.pulls.rows import change_pull, pull_of
from darner.git.merging import Conflict
from darner.projects.controls import controls_of
from darner.projects.instance import Instance
from darner.projects.links import link_of
from darner.projects.mirrors import fetch_repository
from darner.projects.projects import lock_project
from darner.projects.runners import lacks_runner
from darner.proof.moved import AlreadyFixed, Carried, prove_on_head
from darner.publishing.handover import Handover
from darner.publishing.merging import with_proof
from darner.records.concurrency import abandon
from darner.records.holds import Hold, HoldCode
from darner.records.log_subject import about_run
from darner.records.storing import from_document
from darner.records.times import MINUTE
from darner.runs.brief import brief_of
from darner.runs.claim import Claim
from darner.runs.results import result_of
from darner.runs.site import Site
from darner.store.tables.pull_requests import pull_requests
from darner.store.tables.runs import runs

AT_ONCE = 2
ATTEMPTS = 3
LEASE_SECONDS = 5 * MINUTE
_RENEW_SECONDS = 10
_GAVE_UP = Hold(
    HoldCode.UNPROVEN,
    (),
    f"The proof could not be repeated on the moved base branch. {HoldCode.UNPROVEN.remedy}",
)

# A tip of the base branch, and what came of the fix there.
_Found = tuple[str, Carried | AlreadyFixed | Conflict]

_pulls = pull_requests.c
_log = logging.getLogger(__name__)


def prove_moved_fixes(instance: Instance) -> list[threading.Thread]:
    """Periodic: starts the proofs that are due, one to a project, and waits for none."""
    now = instance.now()
    wanted = select(_pulls.project_id, _pulls.run_id).where(_pulls.prove_at <= now)
    under_way = select(_pulls.project_id).where(_pulls.proving_until > now)
    with instance.database.read() as connection:
        due = connection.execute(wanted.order_by(_pulls.prove_at, _pulls.opened_at)).all()
        if not due or controls_of(connection).paused:
            return []
        if lacks_runner(connection, instance.configuration, now):
            return []
        busy = set(connection.scalars(under_way))
    threads = []
    for project_id, run_id in due:
        if project_id not in busy and len(busy) < AT_ONCE and _take(instance, run_id, now):
            busy.add(project_id)
            threads.append(threading.Thread(target=_attempt, args=(instance, run_id), daemon=True))
            threads[-1].start()
    return threads


def _take(instance: Instance, run_id: str, now: float) -> bool:
    """Counted before any work, so that a proof which kills its process is not tried for ever."""
    own = update(pull_requests).filter_by(run_id=run_id)
    free = own.where(_pulls.prove_at <= now, func.coalesce(_pulls.proving_until, 0) <= now)
    taken = {"proving_until": now + LEASE_SECONDS, "proof_attempts": _pulls.proof_attempts + 1}
    with instance.database.write() as connection:
        return bool(connection.execute(free.values(taken)).rowcount)


def _attempt(instance: Instance, run_id: str) -> None:
    """One that fails is tried again when its lease ends."""
    try:
        with instance.database.read() as connection:
            pull, minutes = pull_of(connection, run_id), controls_of(connection).run_minutes
        if pull and pull.proof_attempts > ATTEMPTS:
            _record(instance, run_id, pull.project_id, None)
        elif pull and (found := asyncio.run(_while_wanted(instance, run_id, minutes * MINUTE))):
            _record(instance, run_id, pull.project_id, found)
    except Exception as failure:
        # Its words may quote the repository or a command's output.
        with about_run(run_id):
            _log.warning("Cannot prove run %s again: %s", run_id, type(failure).__name__)


async def _while_wanted(instance: Instance, run_id: str, seconds: float) -> _Found | None:
    work, deadline = asyncio.create_task(_prove(instance, run_id)), time.monotonic() + seconds
    wanted = update(pull_requests).filter_by(run_id=run_id).where(_pulls.prove_at.is_not(None))
    try:
        while not (await asyncio.wait([work], timeout=_RENEW_SECONDS))[0]:
            if time.monotonic() > deadline:
                raise TimeoutError
            with instance.database.write() as connection:
                renewed = wanted.values(proving_until=instance.now() + LEASE_SECONDS)
                if not connection.execute(renewed).rowcount:
                    change_pull(connection, run_id, proving_until=None, proof_attempts=0)
                    return None
        return work.result()
    finally:
        await abandon(work)


async def _prove(instance: Instance, run_id: str) -> _Found | None:
    """On the branch's present tip, with the commands that the tip declares."""
    with instance.database.read() as connection:
        run = connection.execute(select(runs).filter_by(id=run_id)).one()
        link, brief = link_of(connection, run.project_id), brief_of(connection, run_id)
        result = result_of(connection, run_id)
        opened = from_document(progress_of(connection, run_id).handover, Handover)
    if not (link and brief and result and link.identity == brief.repository):
        return None
    repository = await asyncio.to_thread(fetch_repository, instance, link)
    if (tip := repository.tip(opened.production_branch)) is None:
        return None
    site = Site(Claim(instance, run), replace(brief, base=tip), link, repository, has_ended=True)
    workshop = site.workshop.at(repository.tree(opened.base))
    fix = opened.fix.patch, opened.verdict, site.redactor.text, site.task.error, result.script
    try:
        return tip, await prove_on_head(repository, workshop, tip, *fix)
    finally:
        await workshop.close()


def _record(instance: Instance, run_id: str, project_id: str, found: _Found | None) -> None:
    """With None, darner has given up."""
    with instance.database.write() as connection:
        lock_project(connection, project_id)
        change_pull(connection, run_id, prove_at=None, proving_until=None, proof_attempts=0)
        if (fix := merge_of(pull_of(connection, run_id))) and fix.ended_at is None:
            fix = with_proof(fix, *found) if found else replace(fix, holds=(*fix.holds, _GAVE_UP))
            change_pull(connection, run_id, **merge_columns(fix), next_check_at=instance.now())
