"""Chooses the server's model."""

import os

from fastapi import APIRouter
from starlette.responses import Response

from darner.models.choice import PROVIDERS, model_variables
from darner.projects.model import NewModel
from darner.server.api import model as api
from darner.server.web.menu import Entry
from darner.server.web.setup_frame import REFUSALS, SettingUp, Typed, framed_page, turned_back
from darner.server.web.visit import SignedIn

router = APIRouter()
ENTRIES = [Entry("Instance", 2, "Model", "/settings/model", for_operator=True)]

_TITLES = {"anthropic": "Anthropic", "openai": "OpenAI", "google": "Google", "endpoint": "Other"}


@router.get("/setup/model")
@router.get("/projects/{project_id}/settings/model")
def show_model(visit: SettingUp, provider: str = "") -> Response:
    """Each provider has a form of its own, so one's address is never left under another's key."""
    server = api.get_model(visit.instance, visit.caller)
    provider = provider or (server.model.provider if server.model else "")
    provider = provider if provider in _TITLES else next(iter(_TITLES))
    shown = {"provider": provider, "titles": _TITLES, "usual": PROVIDERS.get(provider)}
    return framed_page(
        visit,
        "setup/model.html",
        "model",
        server=server,
        variables=model_variables(os.environ),
        **shown,
    )


@router.post("/setup/model")
def save_model(
    visit: SignedIn,
    provider: Typed,
    model: Typed = "",
    url: Typed = "",
    key: Typed = "",
    onward: Typed = "/setup",
) -> Response:
    given = {"provider": provider, "model": model, "url": url, "key": key}
    try:
        new = NewModel.model_validate({name: one for name, one in given.items() if one.strip()})
        saved = api.set_model(visit.instance, visit.caller, new).model
    except REFUSALS as error:
        return turned_back(visit, error, model=model, url=url)
    assert saved
    return visit.redirect(onward, f"The model answered, and is saved. {saved.limits}")


@router.post("/setup/model/clear")
def clear_model(visit: SignedIn) -> Response:
    api.clear_model(visit.instance, visit.caller)
    return visit.back("The model and its key are forgotten.")
