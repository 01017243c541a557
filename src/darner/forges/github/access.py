"""What darner and the repository's people may do."""

from msgspec import Struct, field

from darner.forges.github import graph, permissions
from darner.forges.github.api import Api, TooMany
from darner.forges.github.shapes import Installation, Visibility
from darner.forges.github.transport import segment
from darner.forges.interface import NotFound, PermissionMissing
from darner.forges.records import MissingPermission, RepositoryFacts, Role
from darner.policy.workflows.facts import ForgeKind

_ROLES = {role.value: role for role in Role} | {"": Role.NONE}


class _Repository(Visibility):
    id: int
    full_name: str
    html_url: str
    default_branch: str
    archived: bool
    permissions: dict[str, bool] = field(default_factory=dict)


class _Permission(Struct):
    role_name: str


class _Collaborator(_Permission):
    login: str


def repository_facts(api: Api) -> RepositoryFacts:
    installation = api.app.look_again() if api.app else None
    found = api.get("", _Repository)
    missing = _app_lacks(installation) if installation else _token_lacks(api, found)
    if found.archived:
        missing.append(MissingPermission("unarchived", f"Unarchive {found.full_name}."))
    return RepositoryFacts(
        kind=ForgeKind.GITHUB,
        id=str(found.id),
        installation_id=str(installation.id) if installation else None,
        full_name=found.full_name,
        url=found.html_url,
        default_branch=found.default_branch,
        private=found.is_private,
        missing_permissions=tuple(missing),
    )


def role(api: Api, login: str) -> Role:
    """`role_name` is read, since `permission` folds triage and custom roles into others."""
    found = api.find(f"/collaborators/{segment(login)}/permission", _Permission)
    return _ROLES.get(found.role_name, Role.CUSTOM) if found else Role.NONE


def collaborator_roles(api: Api) -> dict[str, Role] | None:
    if api.app and "members" in _lacking(api.app.look_again()):
        return None
    try:
        everyone = api.every("/collaborators", _Collaborator, affiliation="all")
    except (PermissionMissing, NotFound, TooMany):
        return None
    return {each.login: _ROLES.get(each.role_name, Role.CUSTOM) for each in everyone}


def _lacking(installation: Installation) -> dict[str, str]:
    in_organization = installation.target_type != "User"
    return permissions.lacking(installation.permissions, in_organization=in_organization)


def _app_lacks(installation: Installation) -> list[MissingPermission]:
    return [
        MissingPermission(
            name, f"Give the App {name}: {level}, and accept that at {installation.html_url}."
        )
        for name, level in _lacking(installation).items()
    ]


def _token_lacks(api: Api, found: _Repository) -> list[MissingPermission]:
    """GitHub tells only what the token's owner may do, and of a workflow's token, nothing."""
    if found.permissions.get("push") or graph.viewer(api).endswith("[bot]"):
        return []
    remedy = f"Use a token of someone with write access to {found.full_name}."
    return [MissingPermission("contents", remedy)]
