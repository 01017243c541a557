"""What the pages share that are both a step of the first run and a page of the settings."""

from typing import Annotated, Any
from urllib.parse import urlsplit

from fastapi import Depends
from starlette.responses import Response

from darner.projects.fields import Uuid
from darner.server.web.forms import Filled
from darner.server.web.pages.setup.steps import Step, steps_of
from darner.server.web.visit import SignedIn, Visit


def _setting_up(visit: SignedIn, project: Uuid | None = None) -> Visit:
    if project:
        visit.enter(project)
    return visit


# A step names its project, once there is one, in the query.
SettingUp = Annotated[Visit, Depends(_setting_up)]


def framed_page(
    visit: Visit, template: str, step: str = "", form: Filled | None = None, **context: Any
) -> Response:
    """In the settings, or else as that step. `form` is one that was refused."""
    steps, form = _steps_around(visit, step), form or Filled()
    return visit.page(
        template,
        form.status,
        frame="settings_layout.html" if _in_settings(visit) else "setup/steps.html",
        steps=steps,
        step=step,
        this=visit.link().removeprefix(visit.root),
        onward=path_after(visit, step),
        form=form,
        **context,
    )


def path_after(visit: Visit, step: str) -> str:
    """The next step that is open. In the settings, the same page."""
    steps = _steps_around(visit, step)
    later = steps[[one.name for one in steps].index(step) + 1 :] if steps else []
    return next((one.path for one in later if one.path), visit.link().removeprefix(visit.root))


def _steps_around(visit: Visit, step: str) -> list[Step]:
    return steps_of(visit) if step and not _in_settings(visit) else []


def _in_settings(visit: Visit) -> bool:
    return "project_id" in visit.request.path_params


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"
