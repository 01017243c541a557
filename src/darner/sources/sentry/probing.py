"""Tries a token on a project before either is saved."""

from dataclasses import dataclass

from darner.errors.formats.values import as_list, as_record
from darner.records.problem import Problem
from darner.sources.json_api import Failure
from darner.sources.sentry.addresses import ProjectAddress
from darner.sources.sentry.answers import as_id
from darner.sources.sentry.dialects import DIALECTS, Product
from darner.sources.sentry.server import Server

_WRITING = ("event:write", "event:admin")


@dataclass(frozen=True)
class Probed:
    product: Product
    project_id: str
    can_write: bool


def probe(server: Server, address: ProjectAddress) -> Probed:
    root = as_record(server.get("0/").content)
    if "auth" not in root:
        raise server.unreadable("it is not Sentry's or GlitchTip's API")
    if not (auth := as_record(root["auth"])):
        raise Problem(f"{server.url} does not know the token.", "Check SENTRY_AUTH_TOKEN.")
    scopes = as_list(auth.get("scopes"))
    if not any(scope in scopes for scope in ("event:read", *_WRITING)):
        raise Problem(
            "The token lacks the event:read scope.",
            "Make one with event:read, project:read and, to resolve issues, event:write.",
        )
    product, project_id = _product(server), _project_id(server, address)
    DIALECTS[product](server, address.organization, project_id).open_issues(None)
    return Probed(product, project_id, any(scope in scopes for scope in _WRITING))


def _product(server: Server) -> Product:
    """Only GlitchTip has this route. A wrong guess fails at the first list, which it sorts by."""
    try:
        is_glitchtip = "version" in as_record(server.get("settings/").content)
    except Failure:
        is_glitchtip = False
    return Product.GLITCHTIP if is_glitchtip else Product.SENTRY


def _project_id(server: Server, address: ProjectAddress) -> str:
    if number := as_id(address.project):
        return number
    path = f"0/projects/{address.organization}/{address.project}/"
    if number := as_id(as_record(server.get(path, scope="project:read").content).get("id")):
        return number
    raise server.unreadable("it is not a project")
