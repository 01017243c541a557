"""Records who changed or decided what."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from pydantic_core import to_jsonable_python
from sqlalchemy import Connection, insert, select

from darner.projects.access import Caller
from darner.store.columns import storable
from darner.store.tables.audit import audit_entries
from darner.store.tables.projects import projects, tokens

Values = Mapping[str, Any]


class ActorKind(StrEnum):
    PERSON = "person"
    # A project's token.
    TOKEN = "token"
    # Someone known only by their name on a forge, or in another outside service.
    OUTSIDER = "outsider"
    DARNER = "darner"


@dataclass(frozen=True)
class Actor:
    """Who acted, where no token of darner's stands for them."""

    name: str
    kind: ActorKind = ActorKind.OUTSIDER
    person_id: str | None = None


DARNER = Actor("darner", ActorKind.DARNER)


def audit(
    connection: Connection,
    by: Caller | Actor,
    action: str,
    now: float,
    *,
    project_id: str | None = None,
    target: str | None = None,
    target_id: str | None = None,
    before: Values | None = None,
    after: Values | None = None,
) -> None:
    """Call it in the transaction of the change. With no project, the entry is the instance's.

    `action` is `subject.verb`, such as `token.revoke`, and `target` is what people call the thing.
    Given both `before` and `after`, it keeps the values that differ, and with none it records
    nothing. Never pass a secret in either.
    """
    old, new = _flat(before), _flat(after)
    if old is not None and new is not None:
        differing = [name for name in old | new if old.get(name) != new.get(name)]
        if not differing:
            return
        old, new = ({name: side.get(name) for name in differing} for side in (old, new))
    connection.execute(
        insert(audit_entries).values(
            at=now,
            project_id=project_id,
            project_name=select(projects.c.name).filter_by(id=project_id).scalar_subquery(),
            action=action,
            target=target,
            target_id=target_id,
            before=old,
            after=new,
            **_actor_columns(by),
        )
    )


def _actor_columns(by: Caller | Actor) -> dict[str, Any]:
    known = {"actor_name": by.name, "person_id": by.person_id}
    if isinstance(by, Actor):
        return known | {"actor_kind": by.kind}
    return known | {
        "actor_kind": ActorKind.PERSON if by.person_id else ActorKind.TOKEN,
        "token_id": by.token_id,
        "token_name": select(tokens.c.name).filter_by(id=by.token_id).scalar_subquery(),
    }


def _flat(values: Values | None) -> dict[str, Any] | None:
    """As JSON values, under names such as `patch_policy.max_files`."""
    if values is None:
        return None
    flat: dict[str, Any] = {}
    for name, value in values.items():
        if isinstance(value, Mapping):
            flat |= {f"{name}.{inner}": one for inner, one in (_flat(value) or {}).items()}
        else:
            flat[name] = to_jsonable_python(storable(value) if isinstance(value, str) else value)
    return flat
