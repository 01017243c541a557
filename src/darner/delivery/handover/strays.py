"""Finds what a run pushed and never recorded, since it was cut off and then cancelled."""

import logging
from dataclasses import replace

from sqlalchemy import select, update

from darner.delivery.handover.progress import progress_of
from darner.delivery.handover.terms import destination_of
from darner.delivery.pulls.rows import (
    opened_of,
    pull_of,
    record_opening,
    record_revision,
    with_commit,
)
from darner.projects.instance import Instance
from darner.projects.links import link_of
from darner.publishing.handover import Handover
from darner.publishing.holds import run_holds
from darner.publishing.outcomes import DraftReason, Opened
from darner.records.holds import HoldCode, hold
from darner.records.log_subject import about_run
from darner.records.problem import Problem
from darner.records.statuses import IN_PROGRESS
from darner.records.storing import from_document
from darner.records.times import MINUTE
from darner.store.tables.pull_requests import handovers
from darner.store.tables.runs import runs

_AGAIN_SECONDS = 15 * MINUTE
# A cancelled run's worker may still be on its way to the forge.
GRACE_SECONDS = MINUTE

_log = logging.getLogger(__name__)


def find_strays(instance: Instance) -> None:
    """Periodic."""
    before = instance.now() - GRACE_SECONDS
    unsettled = select(runs.c.id, runs.c.project_id).join(handovers)
    ended = runs.c.status.not_in(IN_PROGRESS), runs.c.finished_at <= before
    with instance.database.read() as connection:
        due = connection.execute(unsettled.where(handovers.c.look_at <= before, *ended)).all()
    for run_id, project_id in due:
        again = None
        try:
            _look(instance, run_id, project_id)
        except Problem as problem:
            with about_run(run_id):
                _log.warning("Cannot tell what run %s pushed: %s", run_id, problem)
            again = instance.now() + _AGAIN_SECONDS
        with instance.database.write() as connection:
            own = update(handovers).filter_by(run_id=run_id).where(handovers.c.look_at <= before)
            connection.execute(own.values(look_at=again))


def _look(instance: Instance, run_id: str, project_id: str) -> None:
    with instance.database.read() as connection:
        link, progress = link_of(connection, project_id), progress_of(connection, run_id)
        revised = pull_of(connection, progress.revises) if progress.revises else None
    to, branch, commit = destination_of(instance, link), progress.branch, progress.commit_sha
    if not (link and to and branch and commit and progress.repository == link.repository_key):
        return
    handover = from_document(progress.handover, Handover)
    holds = (*handover.fix.holds, *run_holds(handover), hold(HoldCode.INTERRUPTED))
    if revised:
        repository, opened = to.fetch(), opened_of(revised)
        # Once darner has pushed again, this commit is no longer its latest.
        if repository.tip(branch) == commit:
            opened = replace(with_commit(opened, commit), holds=holds)
            with instance.database.write() as connection:
                record_revision(connection, run_id, revised.run_id, opened, instance.now())
        return
    for listed in to.forge.open_pull_requests():
        is_own = listed.same_repository and listed.head_branch == branch
        if is_own and (pull := to.forge.pull_request(listed.number)):
            draft = pull.draft, DraftReason.OPEN_PR if pull.draft else None
            opened = Opened(
                pull.number, pull.url, branch, pull.base_branch, (commit,), *draft, holds
            )
            with instance.database.write() as connection:
                record_opening(connection, run_id, link.repository_key, opened, instance.now())
