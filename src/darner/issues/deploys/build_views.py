"""Failed builds as the API shows them."""

from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import select

from darner.projects.access import Caller
from darner.projects.fields import Moment, Uuid
from darner.projects.instance import Instance
from darner.projects.lists import Listed, ListQuery
from darner.projects.secrets import redactor_for
from darner.records.statuses import IssueStatus
from darner.store.paging import Order, read_page
from darner.store.tables.builds import build_failures
from darner.store.tables.issues import issues
from darner.store.tables.runs import runs

_failures = build_failures.c


class FailedBuildView(BaseModel):
    id: Uuid
    source: Literal["deploy", "ci"]
    name: str = Field(description="What failed.")
    commit: str | None
    last_good_commit: str | None
    url: str | None = Field(description="CI's page for it.")
    deployment_id: Uuid | None
    issue_id: Uuid
    issue_title: str
    issue_status: IssueStatus
    run_id: Uuid | None = Field(description="The issue's latest run.")
    failed_at: Moment


def list_failed_builds(
    instance: Instance, caller: Caller, query: ListQuery
) -> Listed[FailedBuildView]:
    order = Order((_failures.failed_at, _failures.id))
    latest_run = select(runs.c.id).where(runs.c.issue_id == _failures.issue_id)
    latest_run = latest_run.order_by(runs.c.created_at.desc()).limit(1)
    matching = (
        select(*(column for column in _failures if column.name not in ("log", "error")))
        .add_columns(issues.c.title, issues.c.status, latest_run.scalar_subquery().label("run_id"))
        .join(issues, issues.c.id == _failures.issue_id)
        .where(_failures.project_id == query.project_id)
    )
    with instance.database.read() as connection:
        rows, cursor = read_page(connection, matching, order, query.paging(instance, caller))
    hide = redactor_for(instance, query.project_id).text
    data = [
        FailedBuildView(
            id=row.id,
            source="deploy" if row.deployment_id else "ci",
            name=hide(row.name),
            commit=row.commit_sha,
            last_good_commit=row.last_good,
            url=row.url and hide(row.url),
            deployment_id=row.deployment_id,
            issue_id=row.issue_id,
            issue_title=hide(row.title),
            issue_status=row.status,
            run_id=row.run_id,
            failed_at=row.failed_at,
        )
        for row in rows
    ]
    return Listed[FailedBuildView](
        data=data, limit=query.limit, has_more=bool(cursor), next_cursor=cursor
    )
