"""Chooses the server's model."""

import os

from fastapi import APIRouter
from starlette.responses import Response

from darner.models.choice import PROVIDERS, model_variables
from darner.projects.model import NewModel
from darner.server.api import model as api
from darner.server.web.forms import Filled, Posted
from darner.server.web.menu import Entry
from darner.server.web.pages.setup.frame import SettingUp, framed_page, path_after
from darner.server.web.visit import SignedIn, Visit

router = APIRouter()
ENTRIES = [Entry("Instance", 2, "Model", "/settings/model", for_operator=True)]

_TITLES = {"anthropic": "Anthropic", "openai": "OpenAI", "google": "Google", "endpoint": "Other"}


@router.get("/setup/model")
@router.get("/projects/{project_id}/settings/model")
def show_model(visit: SettingUp, provider: str = "") -> Response:
    return _show(visit, Filled(), provider)


@router.post("/setup/model")
@router.post("/projects/{project_id}/settings/model")
def save_model(visit: SettingUp, form: Posted) -> Response:
    with form.catching():
        saved = api.set_model(visit.instance, visit.caller, form.read(NewModel)).model
        assert saved
        said = f"The model answered, and is saved. {saved.limits}"
        return visit.redirect(path_after(visit, "model"), said)
    return _show(visit, form, form.text("provider"))


@router.post("/setup/model/clear")
def clear_model(visit: SignedIn) -> Response:
    api.clear_model(visit.instance, visit.caller)
    return visit.back("The model and its key are forgotten.")


def _show(visit: Visit, form: Filled, provider: str) -> Response:
    """Each provider has a form of its own, so one's address is never left under another's key."""
    server = api.get_model(visit.instance, visit.caller)
    provider = provider or (server.model.provider if server.model else "")
    provider = provider if provider in _TITLES else next(iter(_TITLES))
    shown = {"provider": provider, "titles": _TITLES, "usual": PROVIDERS.get(provider)}
    named = model_variables(os.environ)
    return framed_page(
        visit, "setup/model.html", "model", form, server=server, variables=named, **shown
    )
