"""What a list of runs can be narrowed by."""

from collections.abc import Iterator
from typing import Any, Literal, TypeVar

from pydantic import Field
from sqlalchemy import ColumnElement, Select, or_, select

from darner.projects.fields import IdPrefix, Uuid
from darner.projects.lists import ListQuery
from darner.records.diagnosis import Category
from darner.records.statuses import RunStatus
from darner.records.times import DAY, start_of_day
from darner.store.tables.runs import run_resources, runs

CategoryChoice = Category | Literal["uncategorized"]
PullRequestState = Literal["open", "merged", "closed", "none"]
Chosen = TypeVar("Chosen", bound=Select[*tuple[Any, ...]])


class RunQuery(ListQuery):
    status: RunStatus | None = None
    category: CategoryChoice | None = None
    resource_id: Uuid | None = Field(default=None, description="The issue came from it.")
    involved_resource_id: Uuid | None = Field(default=None, description="It has any role.")
    issue_id: Uuid | None = None
    pull_request_state: PullRequestState | None = None
    days: int | None = Field(default=None, ge=1, le=90, description="UTC days, with today.")
    id_prefix: IdPrefix | None = None
    order: Literal["created_at.desc", "created_at.asc", "issue_events.desc"] = "created_at.desc"
    include: Literal["counts"] | None = None


def matching(chosen: Chosen, query: RunQuery, now: float) -> Chosen:
    """A select from `runs`, narrowed by every filter."""
    if query.issue_id:
        chosen = chosen.with_hint(runs, "INDEXED BY runs_by_issue", "sqlite")
    return chosen.where(*_filters(query, now))


def _filters(query: RunQuery, now: float) -> Iterator[ColumnElement[bool]]:
    for name in ("project_id", "status", "resource_id", "issue_id", "pull_request_state"):
        if (value := getattr(query, name)) is not None:
            yield runs.c[name] == value
    if query.category:
        yield runs.c.category == stored_category(query.category)
    if resource_id := query.involved_resource_id:
        involving = select(run_resources.c.run_id).where(run_resources.c.resource_id == resource_id)
        yield or_(runs.c.resource_id == resource_id, runs.c.id.in_(involving.correlate(None)))

    if query.days:
        yield runs.c.created_at >= window_start(query.days, now)
    if query.id_prefix:
        yield runs.c.id.startswith(query.id_prefix)


def stored_category(choice: CategoryChoice) -> Category | None:
    return None if choice == "uncategorized" else choice


def window_start(days: int, now: float) -> float:
    """Of that many UTC days, the last of which is today."""
    return start_of_day(now) - (days - 1) * DAY
