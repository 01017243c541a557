"""Polls each connection that is due, and records how that went."""

from contextlib import suppress
from threading import Thread
from typing import Any

from sqlalchemy import select, update

from darner.projects.instance import Instance
from darner.projects.settings import settings_of
from darner.records.problem import Problem
from darner.records.times import MINUTE
from darner.sources.failed_polls import backoff, problem_of, retry_after, saved_error
from darner.sources.json_api import Failure
from darner.sources.sentry.checking import check_oldest
from darner.sources.sentry.counting import count_stale
from darner.sources.sentry.dialects import DIALECTS
from darner.sources.sentry.listing import read_list
from darner.sources.sentry.rules import followed_since
from darner.sources.sentry.server import open_server
from darner.sources.sentry.telling import tell_pull_requests, tell_resolutions
from darner.sources.sentry.visit import LEASE_SECONDS, AnyRow, Superseded, Visit
from darner.store.tables.sentry import sentry_connections, sentry_issues

POLL_SECONDS = MINUTE
CATCH_UP_SECONDS = 20
_MIN_GAP_SECONDS = 5
_STARTS_AT_ONCE = 8


def poll_sentry(instance: Instance) -> list[Thread]:
    """Periodic. Each poll goes on in a thread of its own, so a slow server delays no other."""
    now, saved = instance.now(), sentry_connections.c
    is_due = (saved.sealed_token.is_not(None), saved.poll_at <= now, saved.not_before <= now)
    with instance.database.read() as connection:
        due = select(saved.id).where(*is_due).order_by(saved.poll_at).limit(_STARTS_AT_ONCE)
        if not (ids := connection.scalars(due).all()):
            return []
    claim = update(sentry_connections).where(saved.id.in_(ids), *is_due)
    claim = claim.values(poll_at=now + POLL_SECONDS, not_before=now + LEASE_SECONDS)
    with instance.database.write() as connection:
        claimed = connection.execute(claim.returning(sentry_connections)).all()
    polls = [Thread(target=_poll, args=(instance, one), daemon=True) for one in claimed]
    for poll in polls:
        poll.start()
    return polls


def _poll(instance: Instance, connected: AnyRow) -> None:
    try:
        token = instance.vault.open(connected.sealed_token)
        with open_server(connected.server, token, instance.now) as server, suppress(Superseded):
            there = DIALECTS[connected.product](
                server, connected.organization, connected.sentry_project_id
            )
            visit = Visit(instance, connected, there)
            _take_steps(visit)
            _succeeded(visit)
    except Exception as failure:
        _failed(instance, connected, problem_of(failure, connected.server))


def _take_steps(visit: Visit) -> None:
    since = _follow_environments(visit)
    read_list(visit)
    check_oldest(visit)
    count_stale(visit, since)
    if not visit.connected.can_write:
        return
    try:
        tell_resolutions(visit)
        tell_pull_requests(visit)
    except Failure as failure:
        if failure.status != 403:
            raise
        with visit.write() as connection:
            visit.save_connection(connection, can_write=False)


def _follow_environments(visit: Visit) -> dict[str, float]:
    saved, now = visit.connected.followed_since, visit.instance.now()
    with visit.instance.database.read() as connection:
        names = settings_of(connection, visit.connected.project_id).environments
    if (since := followed_since(saved, names, now)) != saved:
        with visit.write() as connection:
            visit.save_connection(connection, followed_since=since)
            connection.execute(update(sentry_issues).where(visit.known()).values(stale_since=now))
    return since


def _succeeded(visit: Visit) -> None:
    now = visit.instance.now()
    outcome: dict[str, Any] = {"polled_at": now, "failures": 0}
    outcome["not_before"] = now + (CATCH_UP_SECONDS if visit.unfinished else _MIN_GAP_SECONDS)
    if visit.unfinished:
        outcome["poll_at"] = now
    if visit.failures:
        outcome["last_error"] = _error(visit.instance, visit.connected, visit.failures[-1])
    elif not visit.rows(
        select(sentry_issues).where(visit.known(), sentry_issues.c.retry_at > now).limit(1)
    ):
        outcome["last_error"] = None
    with visit.write() as connection:
        visit.save_connection(connection, **outcome)


def _failed(instance: Instance, connected: AnyRow, problem: Problem) -> None:
    again = instance.now() + backoff(connected.failures + 1, retry_after(problem))
    own = update(sentry_connections).filter_by(id=connected.id, sealed_token=connected.sealed_token)
    error = _error(instance, connected, problem)
    outcome = own.values(failures=connected.failures + 1, last_error=error)
    with instance.database.write() as connection:
        connection.execute(outcome.values(poll_at=again, not_before=again))


def _error(instance: Instance, connected: AnyRow, problem: Problem) -> dict[str, Any]:
    error = saved_error(instance, connected.project_id, problem)
    if isinstance(problem, Failure) and problem.status == 401:
        error["remedy"] = "Run `darner sentry connect` again with a new token."
    return error
