"""Takes a fix that darner may merge one step on, as part of its pull request's check."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from sqlalchemy import Connection, func, select

from darner.delivery.handover.terms import destination_of, terms_of
from darner.delivery.merging.facts import as_it_stands, owners_on_the_forge
from darner.delivery.merging.records import ci_columns, mark_merge, merge_columns, merge_of
from darner.delivery.pulls.rows import change_pull, pull_of
from darner.forges.interface import ForgeError
from darner.policy.merging.decisions import ProveAgain
from darner.projects.controls import controls_of
from darner.projects.instance import Instance
from darner.projects.links import Link, link_of
from darner.projects.merging import merge_settings
from darner.projects.projects import lock_project
from darner.projects.settings import settings_of
from darner.publishing.destination import Destination
from darner.publishing.handover import Terms
from darner.publishing.merging import advance
from darner.records.merging import MergeRecord, MergeSettings, Progress
from darner.records.statuses import MergeStatus
from darner.records.stops import MergeStop
from darner.records.times import MINUTE
from darner.store.tables.pull_requests import pull_requests

# The proof calls for a check as it ends. These only see whether it is still wanted.
_WHILE_PROVING = 10 * MINUTE


class _Overtaken(Exception):
    """What the verdict was given has changed, so nothing is done on its word."""


def follow_merge(instance: Instance, run_id: str, link: Link, to: Destination) -> float | None:
    """When to call it again. None once there is no merge left to follow."""
    now = instance.now()
    with instance.database.read() as connection:
        pull = pull_of(connection, run_id)
        if not (pull and (stored := merge_of(pull))) or stored.due_at is None:
            return None
        given = _given(connection, run_id, link, now)
    if given is None:
        return now
    kept: list[MergeRecord] = []

    def store(fix: MergeRecord) -> None:
        """The first call comes before anything is done on the forge."""
        nonlocal given
        with instance.database.write() as connection:
            lock_project(connection, link.project_id)
            pull = pull_of(connection, run_id)
            if not (pull and pull.merge_record):
                raise _Overtaken
            if not kept and _given(connection, run_id, link, now) != given:
                raise _Overtaken
            change_pull(connection, run_id, **merge_columns(fix), **ci_columns(pull, fix))
            mark_merge(connection, pull, fix, now)
            given = _given(connection, run_id, link, now)
        kept.append(fix)

    def is_current() -> bool:
        with instance.database.read() as connection:
            return given is not None and _given(connection, run_id, link, now) == given

    try:
        decision = advance(to, *given, now, store, is_current)
    except _Overtaken:
        return now
    needs_proof = isinstance(decision, ProveAgain)
    if needs_proof or pull.prove_at is not None:
        asked = func.coalesce(pull_requests.c.prove_at, now) if needs_proof else None
        with instance.database.write() as connection:
            change_pull(connection, run_id, prove_at=asked)
    return now + _WHILE_PROVING if needs_proof else kept[-1].due_at


def abandon_merge(connection: Connection, run_id: str, now: float) -> None:
    """The project no longer reaches the pull request's repository."""
    if not ((pull := pull_of(connection, run_id)) and (fix := merge_of(pull))):
        return
    if fix.ended_at is None:
        stop = MergeStop.REPOSITORY_CHANGED
        fix = replace(fix, status=MergeStatus.STOPPED, stop=stop, ended_at=now)
    change_pull(connection, run_id, **merge_columns(replace(fix, due_at=None)), prove_at=None)
    mark_merge(connection, pull, fix, now)


@contextmanager
def leaving_the_queue(instance: Instance, project_id: str) -> Iterator[None]:
    """Around a change that may take the project from its repository.

    No later check could reach that repository, so queued fixes are taken out here.
    """
    unfinished = select(pull_requests).where(pull_requests.c.merge_due_at.is_not(None))
    with instance.database.read() as connection:
        link = link_of(connection, project_id)
        own = unfinished.filter_by(project_id=project_id, repository=link and link.repository_key)
        fixes = filter(None, map(merge_of, connection.execute(own).all()))
    queued = [fix.number for fix in fixes if fix.queued is not Progress.NONE]
    to = destination_of(instance, link) if queued else None
    yield
    with instance.database.read() as connection:
        after = link_of(connection, project_id)
    if to and link and not (after and after.forge_account_id and after.identity == link.identity):
        for number in queued:
            with suppress(ForgeError):
                to.forge.merging.dequeue(number)


def _given(
    connection: Connection, run_id: str, link: Link, now: float
) -> tuple[MergeRecord, MergeSettings, Terms] | None:
    """All that the verdict takes from darner's own records. None if the link has changed."""
    pull, linked = pull_of(connection, run_id), link_of(connection, link.project_id)
    if not (pull and (fix := merge_of(pull)) and linked and linked.id == link.id):
        return None
    settings, paused = settings_of(connection, link.project_id), controls_of(connection).paused
    owners = owners_on_the_forge(connection, link)
    return (
        as_it_stands(connection, pull, fix, link, now),
        merge_settings(connection, settings, link, paused=paused),
        replace(terms_of(settings, link), may_merge=True, merges_for=owners),
    )
