"""Asks a forge whose a login is today, since one that was given up can be taken by another."""

from contextlib import closing

from msgspec import Struct

from darner.forges.connections import Connection, GiteaToken
from darner.forges.oauth import ForgeUser


class _Permission(Struct):
    user: ForgeUser | None = None


def id_behind(connection: Connection, full_name: str, login: str) -> str | None:
    """Asked through a repository, where even a hidden profile shows. None if nobody has it."""
    found = _permission(connection, full_name, login)
    return str(found.user.id) if found and found.user else None


def _permission(connection: Connection, full_name: str, login: str) -> _Permission | None:
    if isinstance(connection, GiteaToken):
        from darner.forges.gitea import api as gitea

        with closing(gitea.Api(connection, full_name)) as api:
            return api.find(f"collaborators/{gitea.segment(login)}/permission", _Permission)
    from darner.forges.github.api import Api
    from darner.forges.github.transport import segment

    github = Api(connection, full_name)
    with closing(github.transport):
        return github.find(f"/collaborators/{segment(login)}/permission", _Permission)
