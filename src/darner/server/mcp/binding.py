"""Holds an agent to reading one project, whatever else its token may do."""

from dataclasses import replace

from sqlalchemy import Connection

from darner.projects.access import Caller, Role
from darner.projects.projects import projects_of
from darner.records.problem import Problem
from darner.records.refusals import NotFound

_NAME_ONE = "Name one: end the address with /mcp?project=NAME, or run `darner mcp --project NAME`."


def bound_caller(connection: Connection, caller: Caller, wanted: str | None) -> Caller:
    """As a read-only token of the project with that name or id, or else of the caller's only one.

    Each route then refuses another project's ids by its own check.
    """
    known = projects_of(connection, caller)
    found = [one.id for one in known if not wanted or wanted in (one.id, one.name)]
    if not found:
        raise NotFound("project not found.", "List yours with `darner project list`.")
    if len(found) > 1:
        raise Problem("The token reads several projects.", _NAME_ONE)
    return replace(
        caller,
        project_id=found[0],
        roles={found[0]: Role.VIEWER},
        person_id=None,
        operator=False,
        read_only=True,
    )
