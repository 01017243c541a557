"""Code Quality: its scans, and what each found."""

from fastapi import APIRouter
from starlette.responses import Response

from darner.projects.fields import Uuid
from darner.projects.settings import settings_of
from darner.server.web.menu import Entry
from darner.server.web.queries import query_of
from darner.server.web.visit import SignedIn
from darner.sources.quality.recording import findings_this_month
from darner.sources.quality.views import ScanQuery, list_scans, scan_view

router = APIRouter()
ENTRIES = [Entry("main", 60, "Code Quality", "/scans", "scan", "q")]


@router.get("/projects/{project_id}/scans")
def show_scans(visit: SignedIn) -> Response:
    listed = list_scans(visit.instance, visit.caller, query_of(visit, ScanQuery))
    with visit.instance.database.read() as connection:
        settings = settings_of(connection, visit.project_id)
        used = findings_this_month(connection, visit.project_id, visit.instance.now())
    return visit.page("scans.html", listed=listed, settings=settings, used=used)


@router.get("/scans/{scan_id}")
def show_scan(visit: SignedIn, scan_id: Uuid) -> Response:
    scan = scan_view(visit.instance, visit.caller, scan_id)
    visit.enter(scan.project_id)
    return visit.page("scan.html", scan=scan)
