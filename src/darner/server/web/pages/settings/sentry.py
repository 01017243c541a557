"""The Sentry and GlitchTip projects that darner reads. The first run's page connects one."""

from fastapi import APIRouter
from starlette.responses import Response

from darner.projects.fields import Uuid
from darner.server.api import sentry as api
from darner.server.web.menu import Entry
from darner.server.web.visit import SignedIn

router = APIRouter(prefix="/projects/{project_id}/settings/sentry")
ENTRIES = [Entry("Connections", 3, "Sentry", "/settings/sentry")]


@router.get("")
def show_sentry(visit: SignedIn) -> Response:
    found = api.list_sentry_connections(visit.instance, visit.caller, visit.project_id)
    return visit.page("settings/sentry.html", connections=found.data)


@router.post("/{connection_id}/disconnect")
def disconnect(visit: SignedIn, connection_id: Uuid) -> Response:
    api.disconnect_sentry(visit.instance, visit.caller, visit.project_id, connection_id)
    return visit.redirect(f"{visit.here}/settings/sentry", "Disconnected. Its issues stay here.")
