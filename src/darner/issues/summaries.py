"""Issues as lists show them."""

from collections.abc import Collection, Sequence
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import Connection, Executable, case, func, select

from darner.fixing.hiding import hide_fields
from darner.projects.fields import Moment, Uuid
from darner.records.review import Severity
from darner.records.statuses import Channel, IssueSource, IssueStatus, ResourceType
from darner.redaction.redactor import Redactor
from darner.store.database import among
from darner.store.tables.issues import issues
from darner.store.tables.projects import resources
from darner.store.tables.runs import runs
from darner.store.tables.told import told_issues

_TEXTS = ("title", "culprit", "environment", "last_release", "url")


def _is_none(value: object) -> bool:
    return value is None


class ResourceLabel(BaseModel):
    type: ResourceType
    id: Uuid
    name: str


class IssueSummary(BaseModel):
    id: Uuid
    project_id: Uuid
    title: str
    culprit: str | None = Field(description="The innermost frame of the project's own code.")
    status: IssueStatus
    source: IssueSource
    channel: Channel
    resource: ResourceLabel
    environment: str
    exception: bool = Field(description="False for a message that was only logged.")
    public: bool = Field(description="Anyone could have sent one of its events.")
    event_count: int
    first_seen_at: Moment
    last_seen_at: Moment
    last_release: str | None
    resolved_at: Moment | None
    regressed_at: Moment | None = Field(description="When it last came back after being resolved.")
    url: str | None = Field(description="Its page where it came from.")
    run_count: int
    severity: Severity | None = Field(default=None, exclude_if=_is_none, description="A finding's.")
    demonstrated: bool | None = Field(
        default=None,
        exclude_if=_is_none,
        description="Of a finding: a test failed without a run's fix, and passed with it.",
    )


def resource_labels(connection: Connection, ids: Collection[str]) -> dict[str, ResourceLabel]:
    """A deleted resource keeps its last name."""
    found = connection.execute(select(resources).where(among(connection, resources.c.id, ids)))
    return {row.id: ResourceLabel(type=row.type, id=row.id, name=row.name) for row in found}


def issue_summaries(
    connection: Connection, ids: Collection[str], redactor: Redactor
) -> dict[str, IssueSummary]:
    """By id, in the order of `ids`."""
    run_count = select(func.count()).where(runs.c.issue_id == issues.c.id).scalar_subquery()
    told = told_issues.c
    shown = case((told.severity.is_not(None), told.demonstrated)).label("demonstrated")
    query = select(issues, run_count.label("run_count"), told.severity, shown)
    query = query.outerjoin_from(issues, told_issues).where(among(connection, issues.c.id, ids))
    rows = {row["id"]: row for row in rows_to_show(connection, query, _TEXTS, redactor)}
    labels = resource_labels(connection, {row["resource_id"] for row in rows.values()})
    return {
        one: IssueSummary(**rows[one], resource=labels[rows[one]["resource_id"]]) for one in ids
    }


def rows_to_show(
    connection: Connection, query: Executable, texts: Sequence[str], redactor: Redactor
) -> list[dict[str, Any]]:
    """The columns in `texts` are hidden where they hold a secret. Most pages take one search."""
    found = connection.execute(query)
    names = [*found.keys()]
    rows = [dict(zip(names, row, strict=True)) for row in found.all()]
    if not redactor.holds_secret("\n".join({row[name] or "" for row in rows for name in texts})):
        return rows
    return [row | hide_fields({name: row[name] for name in texts}, redactor) for row in rows]
