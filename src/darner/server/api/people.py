"""Who is calling, a project's members, and the links that sign them in."""

from dataclasses import asdict

from fastapi import APIRouter
from pydantic import Field

from darner.projects.access import Right, Role, authorise
from darner.projects.fields import Moment, Name, Uuid
from darner.projects.people import members as people
from darner.projects.people import sign_in
from darner.projects.people.minting import describe_token
from darner.projects.projects import projects_of
from darner.server.api.context import TheCaller, TheInstance
from darner.server.api.projects import Project
from darner.server.api.shapes import Answer, Body, ProjectBody, WholeList
from darner.server.api.tokens import Revoked, Token

router = APIRouter(tags=["access"])


class Me(Answer):
    name: str
    person_id: Uuid | None
    instance_owner: bool
    in_person: bool = Field(description="A personal token that expires stands for its person.")
    token: Token
    projects: list[Project]


class Member(Answer):
    id: Uuid
    name: str
    role: Role
    instance_owner: bool


class SignInLink(Answer):
    url: str = Field(description="It works once.")
    expires_at: Moment
    project_id: Uuid | None = Field(description="Set when it opens this project alone.")


class InvitedMember(Member, Revoked):
    link: SignInLink


class NewMember(ProjectBody):
    name: Name
    role: Role


class NewLink(Body):
    name: Name | None = Field(default=None, description="By default, the caller.")


@router.get("/me")
def get_me(instance: TheInstance, caller: TheCaller) -> Me:
    with instance.database.read() as connection:
        return Me(
            name=caller.name,
            person_id=caller.person_id,
            instance_owner=caller.operator,
            in_person=caller.in_person,
            token=Token.model_validate(describe_token(connection, caller.token_id)),
            projects=[Project.model_validate(one) for one in projects_of(connection, caller)],
        )


@router.get("/members")
def list_members(instance: TheInstance, caller: TheCaller, project_id: Uuid) -> WholeList[Member]:
    with instance.database.read() as connection:
        authorise(connection, caller, project_id, Right.READ)
        found = people.members_of(connection, project_id)
    return WholeList(data=[Member.model_validate(member) for member in found])


@router.put("/members")
def add_member(instance: TheInstance, caller: TheCaller, body: NewMember) -> InvitedMember:
    """Also changes a member's role, and gives them a new link."""
    project_id, now = body.project_id, instance.now()
    with instance.database.write() as connection:
        authorise(connection, caller, project_id, Right.AUTHORISE)
        member, ended = people.add_member(connection, caller, project_id, body.name, body.role, now)
        link = sign_in.member_link(instance, connection, caller, project_id, member.id)
    return InvitedMember.model_validate({**asdict(member), "link": link, "also_revoked": ended})


@router.delete("/members/{person_id}")
def remove_member(
    instance: TheInstance, caller: TheCaller, project_id: Uuid, person_id: Uuid
) -> Revoked:
    """The tokens and links that they made for the project end too."""
    with instance.database.write() as connection:
        authorise(connection, caller, project_id, Right.CONFIGURE)
        ended = people.remove_member(connection, caller, project_id, person_id, instance.now())
    return Revoked.model_validate({"also_revoked": ended})


@router.post("/sign-in-links", status_code=201)
def create_sign_in_link(instance: TheInstance, caller: TheCaller, body: NewLink) -> SignInLink:
    with instance.database.write() as connection:
        return SignInLink.model_validate(sign_in.new_link(instance, connection, caller, body.name))
