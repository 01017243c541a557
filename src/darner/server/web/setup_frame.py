"""What the pages share that are both a step of the first run and a page of the settings."""

from typing import Annotated, Any
from urllib.parse import urlsplit

from fastapi import Depends, Form
from pydantic import ValidationError
from starlette.responses import Response

from darner.projects.fields import Uuid
from darner.records.problem import Problem
from darner.records.times import MINUTE
from darner.server.refusals import refusal_of
from darner.server.web.setup_steps import steps_of
from darner.server.web.visit import SignedIn, Visit

# A field of a form, which may be empty. The model that it goes into checks the rest.
Typed = Annotated[str, Form(max_length=4000)]
REFUSALS = (Problem, ValidationError)


def _setting_up(visit: SignedIn, project: Uuid | None = None) -> Visit:
    if project:
        visit.enter(project)
    return visit


# A step names its project, once there is one, in the query.
SettingUp = Annotated[Visit, Depends(_setting_up)]


def framed_page(visit: Visit, template: str, step: str = "", **context: Any) -> Response:
    """In the settings, or else as that step. `typed` is what a refused form held."""
    in_settings = "project_id" in visit.request.path_params
    steps = steps_of(visit) if step and not in_settings else []
    later = steps[[one.name for one in steps].index(step) + 1 :] if steps else []
    this = visit.link().removeprefix(visit.root)
    if typed := None if visit.is_refresh else visit.jar.get("typed"):
        visit.jar.drop("typed")
    return visit.page(
        template,
        frame="settings_layout.html" if in_settings else "setup/steps.html",
        steps=steps,
        step=step,
        this=this,
        onward=next((one.path for one in later if one.path), this),
        typed=typed or {},
        **context,
    )


def turned_back(visit: Visit, error: Exception, **typed: object) -> Response:
    """To the form, with the reason and what was typed. Pass no secret."""
    visit.jar.set("typed", {name: str(value)[:300] for name, value in typed.items()}, MINUTE)
    refused = refusal_of(error)[1]
    return visit.back(f"{refused.message} {refused.remedy * isinstance(error, Problem)}", "bad")


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"
