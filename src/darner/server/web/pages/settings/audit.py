"""The audit log."""

from fastapi import APIRouter
from starlette.responses import Response

from darner.projects.access import Role
from darner.projects.audit_log import AuditQuery, actions_in, read_audit_log
from darner.records import audit_words
from darner.server.web.menu import Entry
from darner.server.web.visit import SignedIn

router = APIRouter(prefix="/projects/{project_id}")
ENTRIES = [Entry("Access", 30, "Audit log", "/settings/audit")]


@router.get("/settings/audit")
def show_audit_log(visit: SignedIn, scope: str = "") -> Response:
    if visit.caller.role_in(visit.project_id) is not Role.OWNER:
        return visit.page("settings/audit.html", listed=None)
    asked = visit.request.query_params
    given = {
        name: text for name in AuditQuery.model_fields if (text := asked.get(name, "").strip())
    }
    project_id = None if scope == "all" else visit.project_id
    query = AuditQuery.model_validate({"limit": 50, **given, "project_id": project_id})
    listed = read_audit_log(visit.instance, visit.caller, query).model_dump()
    with visit.instance.database.read() as connection:
        actions = [(action, action) for action in actions_in(connection, project_id)]
    return visit.page(
        "settings/audit.html", listed=listed, query=query, actions=actions, said=audit_words
    )
