"""Makes, shows and removes a project's connections."""

import uuid
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, SecretStr
from sqlalchemy import Connection, exists, func, select, update

from darner.projects.access import Caller
from darner.projects.audit import audit
from darner.projects.fields import Moment, Uuid
from darner.projects.instance import Instance
from darner.projects.projects import lock_project
from darner.projects.resources import find_resource
from darner.projects.secret_stamps import note_change
from darner.projects.settings import settings_of
from darner.records.refusals import NotFound
from darner.sources.failed_polls import PollError
from darner.sources.sentry.addresses import SLUG, project_address
from darner.sources.sentry.dialects import Product
from darner.sources.sentry.probing import probe
from darner.sources.sentry.rules import followed_since
from darner.sources.sentry.server import open_server
from darner.sources.sentry.telling import untold_resolutions
from darner.sources.sentry.visit import AnyRow, links_of
from darner.sources.sentry.webhook import WEBHOOK_PATH
from darner.store.database import upsert
from darner.store.tables.issues import issues
from darner.store.tables.projects import resources
from darner.store.tables.sentry import sentry_connections, sentry_issues, sentry_links

_IS_CONNECTED = sentry_connections.c.sealed_token.is_not(None)
_READ_ONLY = (
    "The token cannot write, so issues are not resolved there ({waiting} waiting)."
    " Connect again with one that has the event:write scope."
)


class NewSentryConnection(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    project_id: Uuid
    url: str = Field(max_length=2000, description="A project's page, or the server's address.")
    organization: str | None = Field(default=None, pattern=f"^{SLUG}$")
    sentry_project: str | None = Field(default=None, pattern=f"^{SLUG}$")
    token: SecretStr = Field(min_length=8, max_length=2000)
    webhook_secret: SecretStr | None = Field(default=None, min_length=8, max_length=2000)
    server_side: bool = Field(default=False, description="Its DSN is in no browser or app.")
    resource: str | None = Field(default=None, max_length=200, description="A name or an id.")


class SentryConnection(BaseModel):
    id: Uuid
    product: Product
    server: str
    organization: str
    sentry_project: str
    resource: str
    server_side: bool
    can_write: bool
    environments: list[str]
    webhook_url: str | None
    connected_at: Moment
    polled_at: Moment | None = Field(description="When a poll last went through.")
    next_poll_at: Moment
    issue_count: int
    unread_count: int = Field(description="Issues there with events that are not counted here yet.")
    last_error: PollError | None
    note: str | None


def connect(
    instance: Instance, new: NewSentryConnection, by: Caller | None = None
) -> SentryConnection:
    """Doing it again replaces the token and the options, and keeps the issues."""
    project_id = new.project_id
    address = project_address(new.url, new.organization, new.sentry_project)
    with instance.database.read() as connection:
        resource = find_resource(connection, project_id, new.resource)
    token = new.token.get_secret_value().strip()
    with open_server(address.server, token, instance.now) as server:
        probed = probe(server, address)
    key = {
        "project_id": project_id,
        "server": address.server,
        "organization": address.organization,
        "sentry_project_id": probed.project_id,
    }
    connection_id = str(uuid.uuid5(uuid.NAMESPACE_URL, " ".join(key.values())))
    secret = new.webhook_secret.get_secret_value().strip() if new.webhook_secret else ""
    now = instance.now()
    values: dict[str, Any] = {
        "product": probed.product,
        "sentry_project": address.project,
        "resource_id": resource.id,
        "sealed_token": instance.vault.seal(token),
        "sealed_webhook_secret": instance.vault.seal(secret) if secret else None,
        "server_side": new.server_side,
        "can_write": probed.can_write,
        "poll_at": now,
        "not_before": now,
        "failures": 0,
        "last_error": None,
    }
    own = select(sentry_connections).filter_by(id=connection_id)
    with instance.database.write() as connection:
        lock_project(connection, project_id)
        since = followed_since({}, settings_of(connection, project_id).environments, now)
        start = {"connected_at": now, "followed_since": since, "bookmark": {}}
        changes = values if connection.scalar(own.where(_IS_CONNECTED)) else values | start
        row = upsert(connection, sentry_connections).values(key | values | start)
        row = row.values(id=connection_id)
        connection.execute(row.on_conflict_do_update(index_elements=["id"], set_=changes))
        note_change(connection, project_id)
        _mark_public(connection, connection_id, not new.server_side)
        if by:
            audit(
                connection,
                by,
                "sentry.connect",
                now,
                project_id=project_id,
                target=f"{address.organization}/{address.project}",
                target_id=connection_id,
                after={"server": address.server, "server_side": new.server_side},
            )
        return _shown(connection, connection.execute(own).one(), instance.url)


def connections_of(connection: Connection, project_id: str, url: str) -> list[SentryConnection]:
    """`url` is the instance's own."""
    own = select(sentry_connections).filter_by(project_id=project_id).where(_IS_CONNECTED)
    rows = connection.execute(own.order_by("connected_at", "sentry_project")).all()
    return [_shown(connection, row, url) for row in rows]


def disconnect(
    connection: Connection,
    project_id: str,
    connection_id: str,
    now: float,
    by: Caller | None = None,
) -> None:
    """The token is erased. The issues stay as they are."""
    lock_project(connection, project_id)
    own = update(sentry_connections).filter_by(project_id=project_id, id=connection_id)
    erasing = own.where(_IS_CONNECTED).values(sealed_token=None, sealed_webhook_secret=None)
    if (gone := connection.execute(erasing.returning(sentry_connections)).first()) is None:
        raise NotFound("The project has no such connection.", "See `darner sentry status`.")
    note_change(connection, project_id)
    if by:
        target = {"target": f"{gone.organization}/{gone.sentry_project}", "target_id": gone.id}
        audit(connection, by, "sentry.disconnect", now, project_id=project_id, **target)


def _mark_public(connection: Connection, connection_id: str, public: bool) -> None:
    """An issue that others were merged into stays public, since one of those may be."""
    others = issues.alias("others")
    own = links_of(connection_id, issues.c.id)
    if not public:
        own = own.where(~exists().where(others.c.merged_into == issues.c.id))
    connection.execute(
        update(issues).where(issues.c.id.in_(own.correlate(None))).values(public=public)
    )


def _shown(connection: Connection, row: AnyRow, url: str) -> SentryConnection:
    def count(rows: Any) -> int:
        return connection.execute(select(func.count()).select_from(rows.subquery())).scalar_one()

    unread = select(sentry_issues).where(sentry_issues.c.stale_since.is_not(None))
    waiting = 0 if row.can_write else count(untold_resolutions(row.id))
    return SentryConnection(
        **row._asdict(),
        resource=connection.scalar(select(resources.c.name).filter_by(id=row.resource_id)) or "",
        environments=list(row.followed_since),
        webhook_url=url + WEBHOOK_PATH if row.sealed_webhook_secret else None,
        next_poll_at=row.poll_at,
        issue_count=count(select(sentry_links).filter_by(connection_id=row.id)),
        unread_count=count(unread.filter_by(connection_id=row.id)),
        note=None if row.can_write else _READ_ONLY.format(waiting=waiting),
    )
