"""A project's issues, filtered and in order."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field
from sqlalchemy import ColumnElement, func, null, select

from darner.issues.lookup import IssueRow
from darner.issues.summaries import IssueSummary, issue_summaries
from darner.projects.access import Caller
from darner.projects.fields import Environment, IdPrefix, Uuid
from darner.projects.instance import Instance
from darner.projects.lists import Listed, ListQuery
from darner.projects.secrets import redactor_for
from darner.records.statuses import IssueSource, IssueStatus
from darner.store.columns import storable
from darner.store.paging import Order, read_page
from darner.store.tables.issues import issues

_BY_ID = "INDEXED BY issues_event_counts"


class IssueQuery(ListQuery):
    status: IssueStatus | None = None
    source: IssueSource | None = None
    resource_id: Uuid | None = None
    environment: Environment | None = None
    search: str | None = Field(
        default=None, max_length=200, description="Text in the title or the culprit, in any case."
    )
    id_prefix: IdPrefix | None = None
    order: Literal[
        "last_seen_at.desc",
        "last_seen_at.asc",
        "first_seen_at.desc",
        "first_seen_at.asc",
        "event_count.desc",
        "event_count.asc",
    ] = "last_seen_at.desc"


def list_issues(instance: Instance, caller: Caller, query: IssueQuery) -> Listed[IssueSummary]:
    redactor = redactor_for(instance, query.project_id)
    paging = query.paging(instance, caller)
    name, _, direction = query.order.partition(".")
    order = Order((issues.c[name], issues.c.id), descending=direction == "desc")
    matching = select(*order.columns, _heading() if query.search else null()).where(
        *_filters(query, instance.database.is_sqlite)
    )
    if query.id_prefix:
        matching = matching.with_hint(issues, _BY_ID, "sqlite")

    def is_searchable(row: IssueRow) -> bool:
        """A hidden title is not found, or searches could spell out the secret in it."""
        return not (query.search and redactor.holds_secret(row.heading))

    with instance.database.read() as connection:
        rows, cursor = read_page(connection, matching, order, paging, is_searchable)
        found = issue_summaries(connection, [row.id for row in rows], redactor)
    return Listed[IssueSummary](
        data=[*found.values()], limit=query.limit, has_more=bool(cursor), next_cursor=cursor
    )


def _heading() -> ColumnElement[str]:
    """Looked up apart, so that the search itself reads nothing but an index."""
    whole = issues.alias()
    heading = whole.c.title + "\n" + func.coalesce(whole.c.culprit, "")
    return select(heading).where(whole.c.id == issues.c.id).label("heading")


def _filters(query: IssueQuery, is_sqlite: bool) -> Iterator[ColumnElement[bool]]:
    yield issues.c.merged_into.is_(None)
    for name in ("project_id", "status", "source", "resource_id", "environment"):
        if (value := getattr(query, name)) is not None:
            yield issues.c[name] == value
    if query.id_prefix:
        named = issues.alias()
        survivors = select(func.coalesce(named.c.merged_into, named.c.id))
        # SQLite's LIKE ignores case, and so uses no index.
        begins = named.c.id.startswith(query.id_prefix)
        begins = named.c.id.between(query.id_prefix, f"{query.id_prefix}g") if is_sqlite else begins
        survivors = survivors.where(named.c.project_id == query.project_id, begins)
        survivors = survivors.with_hint(named, _BY_ID, "sqlite")
        yield issues.c.id.in_(survivors)
    if query.search:
        # The database folds the case of both, since each kind of database does it its own way.
        place = func.instr if is_sqlite else func.strpos
        yield place(issues.c.search_text, func.lower(storable(query.search))) > 0
