"""Records a request for a fix as a run: queued, or not eligible with its reason."""

from dataclasses import dataclass

from sqlalchemy import Connection, func, insert, select, update

from darner.issues.events.occurrences import DEFAULT_ENVIRONMENT
from darner.issues.state import set_status
from darner.projects.links import Link
from darner.projects.resources import ensure_resource, resources_of
from darner.projects.settings import settings_of
from darner.records.failures import FailureCode
from darner.records.statuses import (
    IN_PROGRESS,
    Channel,
    IssueSource,
    IssueStatus,
    RunStatus,
    RunTrigger,
)
from darner.records.times import DAY
from darner.runs.queue import conditions_of
from darner.runs.reasons import NoRun
from darner.runs.snapshots import WAS_TAKEN
from darner.runs.starting import start_run
from darner.sources.forge.eligibility import STRANGERS_CODES, Standing, why_refused
from darner.sources.forge.requests import Request
from darner.store.columns import new_id
from darner.store.locks import Lock, take_turn
from darner.store.tables.forges import forge_issues
from darner.store.tables.issues import issues
from darner.store.tables.runs import run_tasks, runs

STRANGERS_A_DAY = 20
# A revision of an open fix is no new request.
_REQUESTS = (RunTrigger.COMMAND, RunTrigger.LABEL, RunTrigger.PERSON)


@dataclass(frozen=True)
class Recorded:
    run_id: str
    refusal: FailureCode | None = None
    detail: str | None = None


def has_room_for_strangers(connection: Connection, project_id: str, now: float) -> bool:
    refused = select(func.count()).where(
        runs.c.project_id == project_id,
        runs.c.created_at > now - DAY,
        runs.c.failure_code.in_(STRANGERS_CODES),
    )
    return connection.execute(refused).scalar_one() < STRANGERS_A_DAY


def record_request(
    connection: Connection, link: Link, request: Request, now: float, *, has_sandbox: bool
) -> Recorded:
    take_turn(connection, Lock.FIX_REQUESTS)
    standing = _standing(connection, link, request.number, now, has_sandbox=has_sandbox)
    issue_id, trigger = _issue_for(connection, link, request, now), request.asking.trigger
    code, detail = why_refused(request.asking, standing), None
    if code is None:
        started = start_run(connection, link.project_id, issue_id, now, trigger, request.by)
        if not isinstance(started, NoRun):
            connection.execute(insert(run_tasks).values(run_id=started, text=request.text))
            _reopen(connection, issue_id, request, now)
            return Recorded(started)
        code, detail = FailureCode.RUN_REFUSED, f"{started.message} {started.remedy}"
    connection.execute(
        insert(runs).values(
            id=(run_id := new_id()),
            project_id=link.project_id,
            issue_id=issue_id,
            resource_id=select(issues.c.resource_id).filter_by(id=issue_id).scalar_subquery(),
            status=RunStatus.NOT_ELIGIBLE,
            trigger=trigger,
            started_by=request.by,
            autonomy=standing.settings.autonomy,
            public=False,
            created_at=now,
            not_before=now,
            finished_at=now,
            title=request.title,
            failure_code=code,
            failure_detail=detail,
        )
    )
    return Recorded(run_id, code, detail)


def _standing(
    connection: Connection, link: Link, number: int, now: float, *, has_sandbox: bool
) -> Standing:
    """Projects that share a repository hear the same request, so their runs count together."""
    is_open = (runs.c.status == RunStatus.PR_OPEN) | (runs.c.pull_request_state == "open")
    is_recent = (runs.c.created_at > now - DAY) & runs.c.trigger.in_(_REQUESTS)
    taken = connection.execute(
        select(
            forge_issues.c.number, runs.c.status, is_open.label("open"), is_recent.label("recent")
        )
        .join_from(forge_issues, runs, runs.c.issue_id == forge_issues.c.issue_id)
        .where(forge_issues.c.repository == link.repository_key, WAS_TAKEN)
    ).all()
    own = [run for run in taken if run.number == number]
    conditions = conditions_of(connection, now)
    return Standing(
        settings=settings_of(connection, link.project_id),
        fix_in_progress=any(run.status in IN_PROGRESS for run in own),
        fix_is_open=any(run.open for run in own),
        issue_runs=sum(run.recent for run in own),
        repository_runs=sum(run.recent for run in taken),
        has_model=conditions.has_model,
        has_sandbox=has_sandbox,
        has_budget=conditions.has_budget,
    )


def _issue_for(connection: Connection, link: Link, request: Request, now: float) -> str:
    """It is ignored until a request for it is taken, which keeps strangers out of the open list."""
    key = {"project_id": link.project_id, "repository": link.repository_key}
    known = select(forge_issues.c.issue_id).filter_by(number=request.number, **key)
    if issue_id := connection.scalar(known):
        return str(issue_id)
    connection.execute(
        insert(issues).values(
            id=(issue_id := new_id()),
            project_id=link.project_id,
            resource_id=_widest_resource(connection, link),
            environment=DEFAULT_ENVIRONMENT,
            source=IssueSource.REPORT,
            channel=Channel.FORGE,
            exception=False,
            public=False,
            title=request.title,
            status=IssueStatus.IGNORED,
            event_count=0,
            first_seen_at=now,
            last_seen_at=now,
            url=request.url,
        )
    )
    connection.execute(insert(forge_issues).values(issue_id=issue_id, number=request.number, **key))
    return issue_id


def _reopen(connection: Connection, issue_id: str, request: Request, now: float) -> None:
    told = update(issues).values(title=request.title, url=request.url, last_seen_at=now)
    connection.execute(told.filter_by(id=issue_id))
    set_status(connection, issue_id, IssueStatus.OPEN, now)


def _widest_resource(connection: Connection, link: Link) -> str:
    """An issue's words name no resource."""
    if known := resources_of(connection, link.project_id):
        return min(known, key=lambda resource: len(resource.root)).id
    return ensure_resource(connection, link.project_id, link.full_name.rpartition("/")[2])
