"""Who changed or decided what."""

from typing import Annotated

from fastapi import APIRouter, Query

from darner.projects.audit_log import AuditEntry, AuditQuery, read_audit_log
from darner.projects.lists import Listed
from darner.server.api.context import TheCaller, TheInstance

router = APIRouter(tags=["access"])


@router.get("/audit")
def list_audit_entries(
    instance: TheInstance, caller: TheCaller, query: Annotated[AuditQuery, Query()]
) -> Listed[AuditEntry]:
    """Newest first, for owners. Filters combine. Keep them while paging."""
    return read_audit_log(instance, caller, query)
