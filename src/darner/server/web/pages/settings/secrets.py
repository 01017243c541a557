"""A project's secret values. They are set and deleted here, and never shown."""

from typing import Annotated

from fastapi import APIRouter, Form
from pydantic import BaseModel
from starlette.responses import Response

from darner.server.api import secrets as api
from darner.server.web.forms import Filled, Posted
from darner.server.web.menu import Entry
from darner.server.web.visit import SignedIn, Visit

router = APIRouter(prefix="/projects/{project_id}/settings/secrets")
ENTRIES = [Entry("Project", 20, "Secrets", "/settings/secrets")]


class NewSecret(BaseModel):
    name: api.SecretName
    value: api.SecretValue


@router.get("")
def show_secrets(visit: SignedIn) -> Response:
    return _show(visit, Filled())


@router.post("")
def set_secret(visit: SignedIn, form: Posted) -> Response:
    with form.catching("value"):
        new = form.read(NewSecret)
        body = api.NewSecrets(project_id=visit.project_id, values={new.name: new.value})
        api.set_secrets(visit.instance, visit.caller, body)
        return visit.redirect(f"{visit.here}/settings/secrets", f"Saved `{new.name}`.")
    return _show(visit, form)


@router.post("/delete")
def delete_secret(visit: SignedIn, name: Annotated[api.SecretName, Form()]) -> Response:
    api.delete_secret(visit.instance, visit.caller, visit.project_id, name)
    return visit.redirect(f"{visit.here}/settings/secrets", f"Deleted `{name}`.")


def _show(visit: Visit, form: Filled) -> Response:
    secrets = api.list_secrets(visit.instance, visit.caller, visit.project_id).data
    return visit.page("settings/secrets.html", form.status, form=form, secrets=secrets)
