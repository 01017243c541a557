"""A project's members, and the links that sign them in."""

from collections.abc import Sized
from typing import Annotated

from fastapi import APIRouter, Form
from starlette.responses import Response

from darner.projects.access import Right, Role, authorise
from darner.projects.fields import Uuid
from darner.projects.people import members as people
from darner.records.plurals import counted
from darner.server.api import people as api
from darner.server.web.forms import Filled, Posted, show_once, shown_once
from darner.server.web.menu import Entry
from darner.server.web.visit import SignedIn, Visit

router = APIRouter(prefix="/projects/{project_id}/settings/people")
ENTRIES = [Entry("Access", 10, "People", "/settings/people")]


@router.get("")
def show_people(visit: SignedIn) -> Response:
    return _show(visit, Filled())


@router.post("")
def invite(visit: SignedIn, form: Posted) -> Response:
    with form.catching("name"):
        body = form.read(api.NewMember, project_id=visit.project_id)
        return _invited(visit, api.add_member(visit.instance, visit.caller, body))
    return _show(visit, form)


@router.post("/{person_id}/link")
def make_link(visit: SignedIn, person_id: Uuid) -> Response:
    with visit.instance.database.read() as connection:
        member = people.member_of(connection, visit.project_id, person_id)
    body = api.NewMember(project_id=visit.project_id, name=member.name, role=member.role)
    return _invited(visit, api.add_member(visit.instance, visit.caller, body))


@router.post("/{person_id}/role")
def change_role(visit: SignedIn, person_id: Uuid, role: Annotated[Role, Form()]) -> Response:
    caller, project_id, now = visit.caller, visit.project_id, visit.instance.now()
    with visit.instance.database.write() as connection:
        authorise(connection, caller, project_id, Right.AUTHORISE)
        name = people.member_of(connection, project_id, person_id).name
        _, ended = people.add_member(connection, caller, project_id, name, role, now)
    return _done(visit, f"{name} now has the role {role}.", ended)


@router.post("/{person_id}/remove")
def remove(visit: SignedIn, person_id: Uuid) -> Response:
    done = api.remove_member(visit.instance, visit.caller, visit.project_id, person_id)
    if person_id == visit.caller.person_id:
        return visit.redirect("/", "You have left the project.")
    return _done(visit, "Removed.", done.also_revoked)


def _invited(visit: Visit, invited: api.InvitedMember) -> Response:
    show_once(visit, "link", {"name": invited.name, **invited.link.model_dump()})
    return _done(visit, "", invited.also_revoked)


def _done(visit: Visit, notice: str, ended: Sized) -> Response:
    also = f" That ended {counted(len(ended), 'token')} that they made." * bool(ended)
    return visit.redirect(f"{visit.here}/settings/people", (notice + also).strip())


def _show(visit: Visit, form: Filled) -> Response:
    members = api.list_members(visit.instance, visit.caller, visit.project_id).data
    link = shown_once(visit, "link")
    return visit.page("settings/people.html", form.status, form=form, members=members, link=link)
