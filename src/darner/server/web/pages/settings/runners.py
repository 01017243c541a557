"""The instance's sandbox runners."""

from fastapi import APIRouter
from starlette.responses import Response

from darner.projects.fields import Uuid
from darner.server.api import runners as api
from darner.server.web.forms import Filled, Posted, show_once, shown_once
from darner.server.web.menu import Entry
from darner.server.web.visit import SignedIn, Visit

router = APIRouter(prefix="/projects/{project_id}/settings/runners")
ENTRIES = [Entry("Instance", 55, "Runners", "/settings/runners", for_operator=True)]


@router.get("")
def show_runners(visit: SignedIn) -> Response:
    return _show(visit, Filled())


@router.post("")
def add_runner(visit: SignedIn, form: Posted) -> Response:
    with form.catching("name"):
        added = api.add_runner(visit.instance, visit.caller, form.read(api.NewRunner))
        show_once(visit, "runner", {"name": added.name, "token": added.token})
        return visit.redirect(f"{visit.here}/settings/runners")
    return _show(visit, form)


@router.post("/{runner_id}/remove")
def remove_runner(visit: SignedIn, runner_id: Uuid) -> Response:
    api.remove_runner(visit.instance, visit.caller, runner_id)
    return visit.redirect(f"{visit.here}/settings/runners", "Removed.")


@router.post("/off")
def stop_using_runners(visit: SignedIn) -> Response:
    api.stop_using_runners(visit.instance, visit.caller)
    return visit.redirect(f"{visit.here}/settings/runners", "Runners are off.")


def _show(visit: Visit, form: Filled) -> Response:
    found = api.list_runners(visit.instance, visit.caller)
    return visit.page(
        "settings/runners.html",
        form.status,
        form=form,
        runners=found.data,
        in_use=found.in_use,
        address=visit.instance.url,
        added=None if visit.is_refresh else shown_once(visit, "runner"),
    )
