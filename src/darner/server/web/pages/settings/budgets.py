"""The budgets and the pause switch, which hold for every project."""

from fastapi import APIRouter
from starlette.responses import Response

from darner.projects.controls import Controls
from darner.server.api import controls as api
from darner.server.web.forms import Filled, Posted
from darner.server.web.menu import Entry
from darner.server.web.pages.settings.edits import change_in, fields_in, texts_of
from darner.server.web.pages.settings.fields import BUDGETS
from darner.server.web.visit import SignedIn, Visit

router = APIRouter(prefix="/projects/{project_id}/settings")
ENTRIES = [Entry("Instance", 50, "Budgets and pause", "/settings/budgets")]

_FIELDS = fields_in(BUDGETS)


@router.get("/budgets")
def show_budgets(visit: SignedIn) -> Response:
    return _show(visit, Filled())


@router.post("/budgets")
def save_budgets(visit: SignedIn, form: Posted) -> Response:
    saved = api.get_controls(visit.instance).model_dump()
    change = change_in(form, _FIELDS, saved, Controls.model_validate)
    if form.errors:
        return _show(visit, form)
    api.change_controls(visit.instance, visit.caller, Controls(**change))
    notice = ("Saved.", "good") if change else ("Nothing has changed.", "")
    return visit.redirect(f"{visit.here}/settings/budgets", *notice)


@router.post("/pause")
def pause(visit: SignedIn, form: Posted) -> Response:
    paused = bool(form.text("paused"))
    api.change_controls(visit.instance, visit.caller, Controls(paused=paused))
    return visit.redirect(f"{visit.here}/settings/budgets", "Paused." if paused else "Resumed.")


def _show(visit: Visit, form: Filled) -> Response:
    controls = api.get_controls(visit.instance)
    texts = texts_of(form, _FIELDS, controls.model_dump())
    return visit.page(
        "settings/budgets.html",
        form.status,
        groups=BUDGETS,
        form=form,
        texts=texts,
        controls=controls,
    )
