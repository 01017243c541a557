"""The edit that takes each privilege away, for those that have one."""

import re
from collections.abc import Iterable

from darner.policy.files.documents import Table
from darner.policy.workflows.edits import Edit, Uneditable, replace_text, set_inside, set_value
from darner.policy.workflows.model import Site, make_step
from darner.policy.workflows.privileges import (
    HOSTED_RUNNER,
    JOB_TOKEN,
    MAX_REASONS,
    cache_inputs_to_turn_off,
    writing_scopes,
)
from darner.policy.workflows.reasons import Privilege, Reason


def remove_all(privileges: Iterable[Reason]) -> list[Edit]:
    return [edit for reason in privileges for edit in _removal(reason)]


def _removal(reason: Reason) -> list[Edit]:
    match reason.code, reason.site:
        case Privilege.DEFAULT_TOKEN, Site() as site:
            return [set_value(site, {"contents": "read"})]
        case Privilege.WRITE_TOKEN, Site() as site:
            return _read_only(site)
        case Privilege.OWN_RUNNER, Site() as site:
            return [set_value(site, _only_runner(site))]
        case Privilege.READS_SECRET, Site() as site if reason.detail == JOB_TOKEN:
            return replace_text(site, JOB_TOKEN, "github.token")
        case Privilege.SAVES_CACHE, Site() as site if reason.detail.startswith("actions/cache@"):
            return replace_text(site, "actions/cache@", "actions/cache/restore@")
        case Privilege.SETUP_CACHE, Site() as site:
            return _cache_off(site)
    raise Uneditable


def _read_only(permissions: Site) -> list[Edit]:
    if not isinstance(scopes := permissions.value, Table):
        return [set_value(permissions, "read-all")]
    writing = writing_scopes(scopes)
    if len(writing) >= MAX_REASONS:
        raise Uneditable
    return set_inside(permissions, {n: "none" if n == "id-token" else "read" for n in writing})


def _only_runner(runs_on: Site) -> str:
    """The runner that `${{ matrix.NAME }}` stands for, where the matrix offers just one."""
    found = re.fullmatch(r"\$\{\{ *matrix\.([\w-]+) *\}\}", str(runs_on.value))
    match runs_on.table.get("strategy"):
        case {"matrix": dict(matrix)} if found and "include" not in matrix:
            match matrix.get(found[1]):
                case [str(label)] if HOSTED_RUNNER.fullmatch(label):
                    return label
    raise Uneditable


def _cache_off(site: Site) -> list[Edit]:
    step = make_step(site.source, site.table)
    given = site.table.get("with")
    names = cache_inputs_to_turn_off(step)
    if isinstance(given, Table) and any(key != key.lower() for key in given):
        raise Uneditable
    # For the other actions `cache` names a package manager, and they fail on `false`.
    is_switch = step.action in ("actions/setup-go", "actions/setup-dotnet")
    values: dict[str, object] = {n: False if is_switch or n != "cache" else "" for n in names}
    return set_inside(site._replace(key="with"), values)
