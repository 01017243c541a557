"""Reads CI's results on each production branch, and makes issues of its failures."""

import logging
import uuid
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import func, or_, select, update

from darner.errors.build_logs import BuildLog
from darner.issues.deploys.builds import BuildFailure, record_failure, resolve_if_open
from darner.issues.events.ids import digest
from darner.issues.events.occurrences import DEFAULT_ENVIRONMENT
from darner.issues.told import resource_holding
from darner.projects.forge.accounts import forge_of
from darner.projects.instance import Instance
from darner.projects.links import Link, link_of
from darner.projects.mirrors import fetch_repository
from darner.projects.secrets import redactor_for
from darner.projects.settings import settings_of
from darner.records.checks import Check
from darner.records.event import Raised
from darner.records.excerpts import one_line, some_of
from darner.records.problem import Problem, wait_asked_by
from darner.records.storing import from_document, to_document
from darner.records.times import MINUTE
from darner.sources.builds.job_logs import log_of
from darner.sources.builds.results import CiRecord, Streak, is_trusted, new_failures, with_results
from darner.store.database import upsert
from darner.store.tables.builds import ci_polls
from darner.store.tables.forges import forge_polls
from darner.store.tables.pull_requests import pull_requests

POLL_SECONDS = 2 * MINUTE
_PAUSE_SECONDS = 10 * MINUTE

_log = logging.getLogger(__name__)


def poll_builds(instance: Instance) -> None:
    """Periodic. It follows the projects whose forge is being polled, while that goes well."""
    now, own = instance.now(), ci_polls.c.project_id == forge_polls.c.project_id
    wanted = select(forge_polls.c.project_id).outerjoin(ci_polls, own)
    wanted = wanted.where(forge_polls.c.failures == 0, func.coalesce(ci_polls.c.next_at, 0) <= now)
    with instance.database.read() as connection:
        due = connection.scalars(wanted).all()
    for project_id in filter(lambda project_id: _take_turn(instance, project_id), due):
        try:
            _poll(instance, project_id)
        except Exception as failure:
            is_fault = not isinstance(failure, Problem)
            _log.warning("Cannot read CI of project %s: %s", project_id, failure, exc_info=is_fault)
            pause = max(_PAUSE_SECONDS, wait_asked_by(failure))
            with instance.database.write() as connection:
                later = update(ci_polls).values(next_at=instance.now() + pause)
                connection.execute(later.filter_by(project_id=project_id))


def _take_turn(instance: Instance, project_id: str) -> bool:
    now = instance.now()
    later = {"next_at": now + POLL_SECONDS}
    with instance.database.write() as connection:
        turn = upsert(connection, ci_polls).values(project_id=project_id, **later)
        turn = turn.on_conflict_do_update(
            index_elements=["project_id"], set_=later, where=ci_polls.c.next_at <= now
        )
        return connection.scalar(turn.returning(ci_polls.c.project_id)) is not None


def _poll(instance: Instance, project_id: str) -> None:
    """While the results stay the same, it costs nothing of GitHub's rate limit."""
    with instance.database.read() as connection:
        link = link_of(connection, project_id)
        row = connection.execute(select(ci_polls).filter_by(project_id=project_id)).one()
    if not (link and (forge := forge_of(instance, link))):
        return
    known = from_document(row.known, CiRecord) if row.identity == link.identity else CiRecord()
    if not (latest := forge.checks(link.production_branch)).found or digest(latest) == known.seen:
        return
    # Results do not name their commit, so they are read again for the head that git gives.
    if (head := fetch_repository(instance, link).tip(link.production_branch)) is None:
        return
    checks, failed = forge.checks(head), dict[str, Streak]()
    for since, failures in new_failures(known, checks, head).items():
        if theirs := [check for check in failures if check.reporter != forge.own_login()]:
            good = next(filter(None, (known.passed.get(check.name) for check in theirs)), None)
            log = log_of(forge, head, theirs, redactor_for(instance, project_id).text)
            failure = _failure(instance, link, theirs, log, since, head)
            issue_id = record_failure(instance, replace(failure, last_good=good))
            failed |= {check.name: Streak(since, head, issue_id) for check in theirs}
    now_known, mended = with_results(known, checks, head, failed)
    saved = {
        "identity": link.identity,
        "known": to_document(replace(now_known, seen=digest(checks))),
    }
    with instance.database.write() as connection:
        connection.execute(update(ci_polls).filter_by(project_id=project_id).values(saved))
        for issue_id in mended:
            resolve_if_open(connection, issue_id, instance.now())


def _failure(
    instance: Instance, link: Link, checks: Sequence[Check], log: BuildLog, since: str, head: str
) -> BuildFailure:
    project_id, hide = link.project_id, redactor_for(instance, link.project_id).text
    names = some_of([one_line(hide(check.name), 80) for check in checks], 3)
    event = replace(log.event, fingerprint=("ci", link.identity, since))
    if log.error is None:
        event = replace(
            event, chain=(Raised(None, f"CI failed on {link.production_branch}: {names}"),)
        )
    pulls = pull_requests.c
    own = select(pulls.run_id).filter_by(project_id=project_id)
    with instance.database.write() as connection:
        resource_id = resource_holding(
            connection, project_id, log.error.path if log.error else None
        )
        settings = settings_of(connection, project_id)
        is_own = connection.scalar(own.where(or_(pulls.merge_commit == since, pulls.head == since)))
    environments, trusted = settings.environments, settings.trusted_ci
    url = next((check.url for check in checks if check.url.startswith(("https://", "http://"))), "")
    return BuildFailure(
        id=str(uuid.UUID(digest(project_id, link.identity, since, head))),
        project_id=project_id,
        resource_id=resource_id,
        environment=min(environments, key=DEFAULT_ENVIRONMENT.__ne__, default=DEFAULT_ENVIRONMENT),
        name=f"CI ({names})",
        log=replace(log, event=event),
        commit=head,
        url=hide(url)[:1000] or None,
        # Mending its own commits could go round for ever.
        may_run=is_own is None,
        trusted=all(is_trusted(check, trusted) for check in checks),
    )
