"""Reads the audit log."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StringConstraints
from sqlalchemy import ColumnElement, Connection, bindparam, func, select

from darner.projects.access import Caller, Right, Role, authorise
from darner.projects.audit import ActorKind
from darner.projects.fields import Moment, Uuid
from darner.projects.instance import Instance
from darner.projects.lists import Listed
from darner.records.refusals import Forbidden
from darner.records.times import DAY
from darner.store.paging import Order, Paging, read_page
from darner.store.tables.audit import audit_entries

_Action = Annotated[str, StringConstraints(pattern=r"^[a-z_]{1,40}(\.[a-z_]{1,40})?$")]
_Words = Annotated[str, StringConstraints(pattern=r"^[^\x00-\x1f\x7f]{1,200}$")]


class AuditQuery(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    project_id: Uuid | None = Field(
        default=None, description="Without it, every project's entries and the instance's own."
    )
    action: _Action | None = Field(default=None, description="Such as `token.revoke`, or `token`.")
    actor: _Words | None = Field(default=None, description="A person's or a token's name.")
    target_id: _Words | None = Field(default=None, description="Such as a run's or an issue's.")
    days: int | None = Field(default=None, ge=1, le=3650, description="Of 24 hours, back from now.")
    limit: int = Field(default=25, ge=1, le=100)
    cursor: str | None = Field(default=None, max_length=400)


class AuditEntry(BaseModel):
    """Names are as they were at the time."""

    id: int
    at: Moment
    project_id: Uuid | None = Field(description="Null for what concerns the whole instance.")
    project_name: str | None
    actor_kind: ActorKind
    actor_name: str
    person_id: Uuid | None
    token_id: Uuid | None
    token_name: str | None
    action: str
    target: str | None
    target_id: str | None
    before: dict[str, Any] | None
    after: dict[str, Any] | None


def read_audit_log(instance: Instance, caller: Caller, query: AuditQuery) -> Listed[AuditEntry]:
    """Newest first."""
    key = instance.vault.key_for(f"cursor audit {caller.token_id}")
    chosen = select(audit_entries).where(*_filters(query, instance.now()))
    with instance.database.read() as connection:
        _require_owner(connection, caller, query.project_id)
        paging = Paging(query.limit, query.cursor, key)
        rows, cursor = read_page(connection, chosen, Order([audit_entries.c.id]), paging)
    entries = [AuditEntry(**row._asdict()) for row in rows]
    return Listed(data=entries, limit=query.limit, has_more=bool(cursor), next_cursor=cursor)


def actions_in(connection: Connection, project_id: str | None) -> list[str]:
    """Those that the log holds, to choose from."""
    # One look-up for each, where DISTINCT would read every entry.
    action = audit_entries.c.action
    own = select(func.min(action)).where(action > bindparam("last"))
    own = own.where(audit_entries.c.project_id == project_id) if project_id else own
    own = own.with_hint(audit_entries, "INDEXED BY audit_entries_action_project_id_ix", "sqlite")
    found = [""]
    while following := connection.scalar(own, {"last": found[-1]}):
        found.append(following)
    return found[1:]


def _require_owner(connection: Connection, caller: Caller, project_id: str | None) -> None:
    """A read-only token will do. The instance's owner also reads a deleted project's entries."""
    if caller.operator:
        return
    if project_id is None:
        raise Forbidden("Only the instance's owner reads the whole audit log.", "Name a project.")
    authorise(connection, caller, project_id, Right.READ)
    if caller.role_in(project_id) is not Role.OWNER:
        raise Forbidden("Only the project's owner reads its audit log.", "Ask them.")


def _filters(query: AuditQuery, now: float) -> list[ColumnElement[bool]]:
    entry = audit_entries.c
    exact = {"project_id": query.project_id, "target_id": query.target_id}
    filters = [entry[name] == value for name, value in exact.items() if value]
    if query.action:
        is_under = entry.action.startswith(f"{query.action}.", autoescape=True)
        filters.append((entry.action == query.action) | is_under)
    if query.actor:
        filters.append((entry.actor_name == query.actor) | (entry.token_name == query.actor))
    if query.days:
        filters.append(entry.at >= now - query.days * DAY)
    return filters
