"""Reads Code Quality's scans."""

from typing import Annotated

from fastapi import APIRouter, Query

from darner.projects.access import Right, authorise
from darner.projects.fields import Uuid
from darner.projects.lists import Listed
from darner.server.api.context import TheCaller, TheInstance
from darner.sources.quality import views
from darner.sources.quality.views import ScanQuery, ScanView

router = APIRouter(tags=["scans"])


@router.get("/scans")
def list_scans(
    instance: TheInstance, caller: TheCaller, query: Annotated[ScanQuery, Query()]
) -> Listed[ScanView]:
    """Newest first, so the first page starts with the waiting scan, if there is one."""
    with instance.database.read() as connection:
        authorise(connection, caller, query.project_id, Right.READ)
    return views.list_scans(instance, caller, query)


@router.get("/scans/{scan_id}")
def get_scan(instance: TheInstance, caller: TheCaller, scan_id: Uuid) -> ScanView:
    return views.scan_view(instance, caller, scan_id)
