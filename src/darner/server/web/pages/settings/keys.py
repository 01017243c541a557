"""The DSNs that a project's events come in by."""

from typing import Annotated

from fastapi import APIRouter, Form
from starlette.responses import Response

from darner.server.api import projects as api
from darner.server.web.forms import Posted
from darner.server.web.menu import Entry
from darner.server.web.visit import SignedIn

router = APIRouter(prefix="/projects/{project_id}/settings/keys")
ENTRIES = [Entry("Connections", 2, "DSN keys", "/settings/keys")]


@router.get("")
def show_keys(visit: SignedIn) -> Response:
    asked = visit.instance, visit.caller, visit.project_id
    keys = api.list_keys(*asked).data if visit.may("report") else None
    resources = [(one.name, one.name) for one in api.get_project(*asked).resources]
    return visit.page("settings/keys.html", keys=keys, resources=resources)


@router.post("")
def add_key(visit: SignedIn, form: Posted) -> Response:
    body = form.read(api.NewKey, project_id=visit.project_id, browser=bool(form.text("browser")))
    added = api.add_key(visit.instance, visit.caller, body)
    return visit.redirect(f"{visit.here}/settings/keys", f"Added a key for {added.resource}.")


@router.post("/revoke")
def revoke_key(visit: SignedIn, key: Annotated[str, Form(pattern=api.KEY)]) -> Response:
    api.revoke_key(visit.instance, visit.caller, visit.project_id, key)
    return visit.redirect(f"{visit.here}/settings/keys", "Revoked the key.")
