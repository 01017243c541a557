"""A project's runs, filtered and in order."""

from pydantic import Field
from sqlalchemy import Connection, select

from darner.issues.lookup import issue_in
from darner.projects.access import Caller
from darner.projects.instance import Instance
from darner.projects.lists import Listed
from darner.projects.secrets import redactor_for
from darner.runs.views.counts import RunCounts, count_runs
from darner.runs.views.filters import RunQuery, matching
from darner.runs.views.summaries import RunSummary, run_summaries
from darner.store.paging import Order, read_page
from darner.store.tables.issues import issues
from darner.store.tables.runs import runs

_BY_AGE = (runs.c.created_at, runs.c.id)
_ORDERS = {
    "created_at.desc": Order(_BY_AGE),
    "created_at.asc": Order(_BY_AGE, descending=False),
    "issue_events.desc": Order((issues.c.event_count, *_BY_AGE)),
}


class RunList(Listed[RunSummary]):
    counts: RunCounts | None = Field(default=None, exclude_if=lambda counts: counts is None)


def list_runs(instance: Instance, caller: Caller, query: RunQuery) -> RunList:
    redactor, now = redactor_for(instance, query.project_id), instance.now()
    order = _ORDERS[query.order]
    with instance.database.read() as connection:
        if query.issue_id:
            issue = issue_in(connection, query.project_id, query.issue_id)
            query = query.model_copy(update={"issue_id": issue.id})
        found = matching(select(*order.columns), query, now)
        if query.order == "issue_events.desc":
            found = found.join_from(runs, issues).where(issues.c.project_id == query.project_id)
            found = found.with_hint(runs, "INDEXED BY runs_by_issue", "sqlite")
            found = found.with_hint(issues, "INDEXED BY issues_event_counts", "sqlite")
        rows, cursor = read_page(connection, found, order, query.paging(instance, caller))
        return RunList(
            data=run_summaries(connection, [row.id for row in rows], redactor),
            limit=query.limit,
            has_more=bool(cursor),
            next_cursor=cursor,
            counts=count_runs(connection, query, now) if query.include else None,
        )


def first_run_id(connection: Connection, project_id: str) -> str | None:
    own = select(runs.c.id).filter_by(project_id=project_id)
    first: str | None = connection.scalar(own.order_by(*_BY_AGE).limit(1))
    return first
