"""Connects the server to a forge, and lets people sign in with it."""

import json
from typing import Annotated

from fastapi import APIRouter, Query
from starlette.responses import RedirectResponse, Response

from darner.forges.addresses import GITHUB
from darner.forges.gitea.api import SCOPES
from darner.projects.fields import Uuid
from darner.projects.forge.apps import FORM_PATH, RETURN_PATH, app_form, finish_app
from darner.projects.forge.clients import CALLBACK_PATH, NewClient
from darner.projects.forge.roles import identity_of
from darner.server.api import forges as api
from darner.server.web.forms import Filled, Posted
from darner.server.web.menu import Entry
from darner.server.web.pages.setup.frame import SettingUp, framed_page, origin_of, path_after
from darner.server.web.visit import Anyone, SignedIn, Visit

router = APIRouter()
ENTRIES = [Entry("Instance", 3, "Forges", "/settings/forges", for_operator=True)]

Key = Annotated[str, Query(max_length=200)]


@router.get("/setup/forge")
@router.get("/projects/{project_id}/settings/forges")
def show_forges(visit: SettingUp, kind: str = "") -> Response:
    return _show(visit, Filled(), kind)


@router.post("/setup/forge")
@router.post("/projects/{project_id}/settings/forges")
def add_forge(visit: SettingUp, form: Posted) -> Response:
    """A token's form names its forge. The other form begins a GitHub App."""
    with form.catching():
        if "forge" not in form.typed:
            made = api.create_github_app(visit.instance, visit.caller, form.read(api.NewApp))
            return visit.redirect(made.link.removeprefix(visit.instance.url))
        added = api.add_forge(visit.instance, visit.caller, form.read(api.NewAccount))
        said = f"Connected to {added.url}, as the account {added.login}."
        return visit.redirect(path_after(visit, "forge"), said)
    return _show(visit, form, form.text("forge") or "github")


@router.get(FORM_PATH)
def show_app_form(guest: Anyone, key: Key = "") -> Response:
    """The key stands for a sign-in, since `darner forge create-app` leads here too."""
    form = app_form(guest.instance, key)
    guest.form_targets.append(origin_of(form.action))
    return guest.page("setup/app.html", form=form, manifest=json.dumps(form.manifest))


@router.get(RETURN_PATH)
def store_app(guest: Anyone, state: Key = "", code: Key = "") -> Response:
    return guest.answer(RedirectResponse(finish_app(guest.instance, state, code), 303))


@router.post("/setup/forge/{account_id}/client")
def save_client(visit: SignedIn, account_id: Uuid, form: Posted) -> Response:
    api.set_forge_client(visit.instance, visit.caller, account_id, form.read(NewClient))
    return visit.back("People can sign in with the forge. Attach your own account to try it.")


@router.post("/setup/forge/{account_id}/client/clear")
def clear_client(visit: SignedIn, account_id: Uuid) -> Response:
    api.clear_forge_client(visit.instance, visit.caller, account_id)
    return visit.back("The client is forgotten.")


@router.post("/setup/forge/{account_id}/remove")
def remove_forge(visit: SignedIn, account_id: Uuid) -> Response:
    api.remove_forge(visit.instance, visit.caller, account_id)
    return visit.back("The account is removed. Revoke its credential on the forge too.")


def _show(visit: Visit, form: Filled, kind: str) -> Response:
    accounts = api.list_forges(visit.instance, visit.caller).data
    with visit.instance.database.read() as connection:
        own = {one.id: identity_of(connection, visit.caller.person_id, one.url) for one in accounts}
    visit.form_targets += [origin_of(one.url) for one in accounts]
    kind = kind or (accounts[-1].kind.partition("_")[0] if accounts else "github")
    known = {"github": GITHUB, "scopes": SCOPES, "callback": visit.instance.url + CALLBACK_PATH}
    return framed_page(
        visit, "setup/forge.html", "forge", form, accounts=accounts, own=own, kind=kind, **known
    )
