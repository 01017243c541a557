"""The settings page of outside scanners: Aikido's connection, and the latest SARIF uploads."""

from fastapi import APIRouter
from starlette.responses import Response

from darner.projects.lists import ListQuery
from darner.server.api.aikido import list_aikido_connections
from darner.server.web.forms import Filled, Posted
from darner.server.web.menu import Entry
from darner.server.web.visit import SignedIn, Visit
from darner.sources.scanners.aikido import connections
from darner.sources.scanners.aikido.connections import NewAikidoConnection, Region
from darner.sources.scanners.fates import TAKEN
from darner.sources.scanners.sarif.views import list_uploads

_PATH = "/settings/scanners"
_UPLOADS_SHOWN = 10

router = APIRouter(prefix="/projects/{project_id}" + _PATH)
ENTRIES = [Entry("Connections", 35, "Scanners", _PATH)]


@router.get("")
def show_scanners(visit: SignedIn) -> Response:
    return _show(visit, Filled())


@router.post("/aikido")
def connect_aikido(visit: SignedIn, form: Posted) -> Response:
    with form.catching():
        new = form.read(NewAikidoConnection, project_id=visit.project_id)
        made = connections.connect(visit.instance, visit.caller, new)
        return visit.redirect(visit.here + _PATH, f"Connected {made.repository_name} in Aikido.")
    return _show(visit, form)


@router.post("/aikido/disconnect")
def disconnect_aikido(visit: SignedIn) -> Response:
    connections.disconnect(visit.instance, visit.caller, visit.project_id)
    return visit.redirect(visit.here + _PATH, "Disconnected. Remove its client in Aikido too.")


def _show(visit: Visit, form: Filled) -> Response:
    asking = visit.instance, visit.caller
    aikido = next(iter(list_aikido_connections(*asking, visit.project_id).data), None)
    latest = ListQuery(project_id=visit.project_id, limit=_UPLOADS_SHOWN)
    return visit.page(
        "settings/scanners.html",
        form.status,
        form=form,
        aikido=aikido,
        region=next((one for one in Region if aikido and aikido.server == one.server), None),
        uploads=list_uploads(*asking, latest).data,
        taken=TAKEN,
    )
