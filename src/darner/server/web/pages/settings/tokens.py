"""A project's tokens, and personal ones."""

from fastapi import APIRouter
from starlette.responses import Response

from darner.projects.fields import Uuid
from darner.records.plurals import counted
from darner.server.api import tokens as api
from darner.server.web.forms import Filled, Posted, number_in, show_once, shown_once
from darner.server.web.menu import Entry
from darner.server.web.visit import SignedIn, Visit

router = APIRouter(prefix="/projects/{project_id}/settings/tokens")
ENTRIES = [Entry("Access", 20, "Tokens", "/settings/tokens")]


@router.get("")
def show_tokens(visit: SignedIn) -> Response:
    return _show(visit, Filled())


@router.post("")
def create_token(visit: SignedIn, form: Posted) -> Response:
    kind, days = form.text("kind"), form.text("days")
    with form.catching("days" if days else ""):
        body = form.read(
            api.NewToken,
            project_id=visit.project_id if kind in ("project", "deploys") else None,
            trusted_deploys=kind == "deploys",
            read_only=bool(form.text("read_only")),
            days=number_in(days) if days else None,
        )
        issued = api.create_token(visit.instance, visit.caller, body)
        show_once(visit, "token", {"name": issued.name, "token": issued.token})
        return visit.redirect(f"{visit.here}/settings/tokens")
    return _show(visit, form)


@router.post("/{token_id}/revoke")
def revoke_token(visit: SignedIn, token_id: Uuid) -> Response:
    ended = api.revoke_token(visit.instance, visit.caller, token_id).also_revoked
    also = f" That also ended {counted(len(ended), 'token')} that it made." * bool(ended)
    return visit.redirect(f"{visit.here}/settings/tokens", f"Revoked.{also}")


def _show(visit: Visit, form: Filled) -> Response:
    found = api.list_tokens(visit.instance, visit.caller).data
    return visit.page(
        "settings/tokens.html",
        form.status,
        form=form,
        tokens=[token for token in found if token.project_id in (None, visit.project_id)],
        issued=shown_once(visit, "token"),
    )
