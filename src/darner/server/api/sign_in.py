"""Turns a one-time link into a token. This route takes the link's code in place of one."""

from dataclasses import asdict

from fastapi import APIRouter
from pydantic import Field

from darner.projects.fields import Name
from darner.projects.people import sign_in
from darner.projects.people.minting import describe_token
from darner.server.api.context import TheInstance
from darner.server.api.shapes import Body
from darner.server.api.tokens import IssuedToken

open_router = APIRouter(tags=["access"])


class Redemption(Body):
    code: str = Field(max_length=200)
    name: Name = Field(default="sign-in", description="The new token's.")


@open_router.post("/v1/sign-in", status_code=201)
def redeem_sign_in_link(instance: TheInstance, body: Redemption) -> IssuedToken:
    with instance.database.write() as connection:
        token_id, token = sign_in.redeem(connection, body.code, body.name, instance.now())
        return IssuedToken(**asdict(describe_token(connection, token_id)), token=token)
