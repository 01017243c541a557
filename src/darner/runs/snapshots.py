"""Reads what the decision to start a run rests on."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import fields, replace
from typing import Any

from sqlalchemy import Column, Connection, Table, select

from darner.issues.deploys.releases import readable_since
from darner.projects.binding import BlockerCode, blocker_of
from darner.projects.settings import settings_of
from darner.records.statuses import RunStatus
from darner.records.times import DAY
from darner.records.ways import BACKGROUND
from darner.runs.eligibility import AUTOMATIC, IssueSnapshot, PastRun, ProjectSnapshot
from darner.store.tables.issues import issues
from darner.store.tables.projects import projects
from darner.store.tables.runs import runs
from darner.store.tables.told import told_issues

# A request that was refused is recorded as a run, and counts against no limit.
WAS_TAKEN = (runs.c.status != RunStatus.NOT_ELIGIBLE) | runs.c.started_at.is_not(None)
_NO_ACCESS = (BlockerCode.ACCESS_LOST, BlockerCode.PERMISSION_MISSING)


def project_snapshot(connection: Connection, project_id: str, now: float) -> ProjectSnapshot:
    blocker = blocker_of(connection, project_id)
    started = connection.execute(
        select(runs.c.created_at, runs.c.public, runs.c.trigger, issues.c.channel)
        .join(issues, issues.c.id == runs.c.issue_id)
        .where(runs.c.project_id == project_id, runs.c.created_at > now - DAY, WAS_TAKEN)
    ).all()
    unasked = [run for run in started if run.trigger in AUTOMATIC]
    return ProjectSnapshot(
        settings=settings_of(connection, project_id),
        enabled_at=connection.scalar(select(projects.c.enabled_at).filter_by(id=project_id)) or 0,
        blocker=blocker.code if blocker and blocker.stops_runs else None,
        lacks_access=blocker is not None and blocker.code in _NO_ACCESS,
        starts=[run.created_at for run in started],
        public_starts=[run.created_at for run in unasked if run.public],
        finding_starts=[run.created_at for run in unasked if run.channel in BACKGROUND],
    )


def issue_snapshots(connection: Connection, issue_ids: Collection[str]) -> dict[str, IssueSnapshot]:
    """By id, for those that exist."""
    past = defaultdict(list)
    earlier = select(runs.c.issue_id, *_columns(runs, PastRun)).order_by(runs.c.created_at)
    for row in connection.execute(earlier.where(runs.c.issue_id.in_(issue_ids), WAS_TAKEN)):
        run = row._asdict()
        past[run.pop("issue_id")].append(PastRun(**run))
    found = {}
    discloses = told_issues.c.discloses.is_(True).label("discloses")
    wanted = select(*_columns(issues, IssueSnapshot), discloses).outerjoin_from(issues, told_issues)
    for row in connection.execute(wanted.where(issues.c.id.in_(issue_ids))).all():
        issue = IssueSnapshot(**row._asdict(), runs=past[row.id])
        if any(run.lacked_source for run in issue.runs):
            issue = replace(issue, readable_at=readable_since(connection, issue.id))
        found[issue.id] = issue
    return found


def _columns(table: Table, record: type[PastRun | IssueSnapshot]) -> list[Column[Any]]:
    return [table.c[field.name] for field in fields(record) if field.name in table.c]
