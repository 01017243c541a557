"""Makes, shows and removes a project's connection to Aikido."""

import logging
from enum import StrEnum
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, SecretStr, StringConstraints
from sqlalchemy import Connection, Row, delete, func, insert, select, update

from darner.forges.addresses import server_address
from darner.projects.access import Caller, Right, authorise, require_operator
from darner.projects.audit import audit
from darner.projects.credentials import forget_credentials, keep_credential
from darner.projects.fields import Moment, Uuid
from darner.projects.instance import Instance
from darner.projects.projects import lock_project
from darner.records.problem import Problem
from darner.records.refusals import Conflict, NotFound
from darner.records.times import MINUTE
from darner.sources.failed_polls import PollError
from darner.sources.scanners.aikido.client import Aikido
from darner.sources.scanners.aikido.rules import own_repository
from darner.sources.scanners.fates import Fate
from darner.sources.scanners.placing import required_link
from darner.store.columns import new_id
from darner.store.tables.scanners import aikido_connections, aikido_issues

WEBHOOK_PATH = "/webhooks/aikido"

Connected = Row[*tuple[Any, ...]]

_log = logging.getLogger(__name__)


class Region(StrEnum):
    EU = "eu"
    US = "us"
    ME = "me"
    AU = "au"

    @property
    def server(self) -> str:
        return f"https://app{'' if self is Region.EU else f'.{self}'}.aikido.dev"


class NewAikidoConnection(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    project_id: Uuid
    client_id: Annotated[str, StringConstraints(pattern=r"^[!-9;-~]{8,200}$")]
    client_secret: SecretStr = Field(min_length=8, max_length=2000)
    region: Region = Region.EU
    url: str | None = Field(
        default=None, max_length=2000, description="In place of the region's, such as a proxy's."
    )
    aikido_id: int | None = Field(
        default=None, ge=1, lt=2**53, description="Of the repository, if its address differs there."
    )
    webhook_secret: SecretStr | None = Field(default=None, min_length=8, max_length=2000)


class AikidoConnection(BaseModel):
    id: Uuid
    server: str
    repository_id: int
    repository_name: str
    webhook_url: str | None
    bound_at: Moment
    polled_at: Moment | None = Field(description="When a poll last went through.")
    next_poll_at: Moment
    counts: dict[Fate, int] = Field(description="What became of the issues seen there.")
    last_error: PollError | None


def credential_name(project_id: str, part: str = "") -> str:
    return f"aikido/{project_id}/{part}"


def connect(instance: Instance, caller: Caller, new: NewAikidoConnection) -> AikidoConnection:
    """Doing it again for the same repository replaces the credentials, and keeps its place."""
    project_id = new.project_id
    with instance.database.read() as connection:
        authorise(connection, caller, project_id, Right.AUTHORISE)
        server, link = _server(caller, new), required_link(connection, project_id)
    secrets = _secrets(new)
    with Aikido.at(server, instance.now) as aikido:
        aikido.sign_in(secrets["client_id"], secrets["client_secret"])
        repository = own_repository(aikido.repositories(), link, new.aikido_id)
        old = aikido.issues(repository.id, "open")
    if repository.awaits_scan and not old:
        raise Conflict(
            "Aikido has not scanned the repository yet, so all that it finds would start runs.",
            "Connect once its first scan has ended.",
        )
    now, place = instance.now(), {"server": server, "repository_id": repository.id}
    values = {
        "repository_name": repository.name or link.full_name,
        "link_url": link.url,
        "has_webhook": "webhook_secret" in secrets,
        "poll_at": now,
        # The calls just made count against the rate limit too.
        "not_before": now + MINUTE,
        "failures": 0,
        "last_error": None,
    }
    with instance.database.write() as connection:
        lock_project(connection, project_id)
        same = update(aikido_connections).filter_by(project_id=project_id, **place)
        if not connection.execute(same.values(values)).rowcount:
            _bind(connection, project_id, place | values | {"bound_at": now}, list(old))
        forget_credentials(connection, credential_name(project_id))
        for part, value in secrets.items():
            name = credential_name(project_id, part)
            keep_credential(instance, connection, name, value, project_id)
        [made] = connections_of(connection, project_id, instance.url)
        told = place | {"webhook": values["has_webhook"]}
        _audit(connection, caller, "aikido.connect", project_id, made, now, told)
    return made


def _server(caller: Caller, new: NewAikidoConnection) -> str:
    if new.url is None:
        return new.region.server
    require_operator(caller)
    if server := server_address(new.url):
        return server
    raise Problem("The address is not a URL.", "Write it as https://HOST.")


def _secrets(new: NewAikidoConnection) -> dict[str, str]:
    given = {"client_secret": new.client_secret, "webhook_secret": new.webhook_secret}
    secrets = {part: one.get_secret_value().strip() for part, one in given.items() if one}
    if not all(one and one.isascii() and one.isprintable() for one in secrets.values()):
        raise Problem("A secret holds a character that none of Aikido's has.", "Copy it again.")
    return secrets | {"client_id": new.client_id}


def _bind(connection: Connection, project_id: str, values: dict[str, Any], old: list[int]) -> None:
    connection.execute(delete(aikido_connections).filter_by(project_id=project_id))
    row = {"id": (made := new_id()), "project_id": project_id, "heard": [], **values}
    connection.execute(insert(aikido_connections).values(row))
    if old:
        rows = [{"connection_id": made, "aikido_id": one, "fate": Fate.NOT_NEW} for one in old]
        connection.execute(insert(aikido_issues), rows)
        _log.info(
            "%d of Aikido's issues were open before the binding, and start nothing.", len(old)
        )


def connections_of(connection: Connection, project_id: str, url: str) -> list[AikidoConnection]:
    """One, or none. `url` is the instance's own."""
    own = select(aikido_connections).filter_by(project_id=project_id)
    return [_shown(connection, row, url) for row in connection.execute(own).all()]


def _shown(connection: Connection, row: Connected, url: str) -> AikidoConnection:
    seen = select(aikido_issues.c.fate, func.count()).filter_by(connection_id=row.id)
    counts = dict(connection.execute(seen.group_by("fate")).all())
    return AikidoConnection(
        **row._asdict(),
        webhook_url=url + WEBHOOK_PATH if row.has_webhook else None,
        next_poll_at=max(row.poll_at, row.not_before),
        counts={fate: counts[fate] for fate in Fate if fate in counts},
    )


def disconnect(instance: Instance, caller: Caller, project_id: str) -> AikidoConnection:
    """The credentials are erased. The issues stay as they are."""
    with instance.database.write() as connection:
        authorise(connection, caller, project_id, Right.CONFIGURE)
        lock_project(connection, project_id)
        if not (found := connections_of(connection, project_id, instance.url)):
            raise NotFound("The project is not connected to Aikido.", "See `darner aikido status`.")
        connection.execute(delete(aikido_connections).filter_by(project_id=project_id))
        forget_credentials(connection, credential_name(project_id))
        _audit(connection, caller, "aikido.disconnect", project_id, found[0], instance.now())
    return found[0]


def _audit(
    connection: Connection,
    caller: Caller,
    action: str,
    project_id: str,
    one: AikidoConnection,
    now: float,
    after: dict[str, Any] | None = None,
) -> None:
    name = one.repository_name
    audit(
        connection,
        caller,
        action,
        now,
        project_id=project_id,
        target=name,
        target_id=one.id,
        after=after,
    )
