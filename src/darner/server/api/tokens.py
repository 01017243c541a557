"""Personal tokens and projects' tokens."""

import math
from dataclasses import asdict
from typing import Annotated, Literal

from fastapi import APIRouter
from pydantic import Field, StrictBool

from darner.projects.fields import Moment, Name, Uuid
from darner.projects.people import minting, revoking
from darner.server.api.context import TheCaller, TheInstance
from darner.server.api.shapes import Answer, Body, WholeList

router = APIRouter(tags=["access"])


class Token(Answer):
    id: Uuid
    name: str
    person: str | None = Field(description="Null for a project's token.")
    project_id: Uuid | None = Field(description="Set when it is good for one project alone.")
    project: str | None
    read_only: bool
    trusted_deploys: bool
    created_at: Moment
    expires_at: Moment | None


class IssuedToken(Token):
    token: str = Field(description="Shown only this once.")


class Revoked(Answer):
    also_revoked: list[Token] = Field(description="What was made with the access that ended.")


class NewToken(Body):
    name: Name
    project_id: Uuid | None = Field(default=None, description="Without it, the token is personal.")
    days: Annotated[int, Field(ge=1, le=3650, strict=True)] | Literal["never"] | None = Field(
        default=None, description="By default 90, or what is left of the caller's own."
    )
    read_only: StrictBool = False
    trusted_deploys: StrictBool = False


@router.get("/tokens")
def list_tokens(instance: TheInstance, caller: TheCaller) -> WholeList[Token]:
    """The caller's own, and those of the projects that they own."""
    with instance.database.read() as connection:
        found = minting.tokens_of(connection, caller, instance.now())
    return WholeList(data=[Token.model_validate(token) for token in found])


@router.post("/tokens", status_code=201)
def create_token(instance: TheInstance, caller: TheCaller, body: NewToken) -> IssuedToken:
    with instance.database.write() as connection:
        described, token = minting.mint_token(
            connection,
            caller,
            body.name,
            instance.now(),
            project_id=body.project_id,
            days=math.inf if body.days == "never" else body.days,
            read_only=body.read_only,
            trusted_deploys=body.trusted_deploys,
        )
    return IssuedToken(**asdict(described), token=token)


@router.delete("/tokens/{token_id}")
def revoke_token(
    instance: TheInstance, caller: TheCaller, token_id: Uuid, keep_made: bool = False
) -> Revoked:
    """Without `keep_made`, the tokens, links and sign-ins that it made end too."""
    with instance.database.write() as connection:
        ended = revoking.revoke_token(
            connection, caller, token_id, instance.now(), keep_made=keep_made
        )
    return Revoked.model_validate({"also_revoked": ended})
