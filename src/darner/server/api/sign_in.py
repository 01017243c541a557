"""Turns a one-time link into a token. These routes take the link's code in place of one."""

import re
import shlex
from dataclasses import asdict
from html import escape

from fastapi import APIRouter
from pydantic import Field
from starlette.responses import HTMLResponse

from darner.projects import sign_in
from darner.projects.fields import Name
from darner.projects.minting import describe_token
from darner.server.api.context import TheInstance
from darner.server.api.shapes import Body
from darner.server.api.tokens import IssuedToken
from darner.server.pages import plain_page

open_router = APIRouter(tags=["access"])

_HEADING = "Sign in to darner"
_COMMAND = """<p>Run this in a terminal:</p>
<p><code style="overflow-wrap: anywhere; user-select: all">darner login {link}</code></p>
<p>The link works once. Opening this page has not used it.</p>"""


class Redemption(Body):
    code: str = Field(max_length=200)
    name: Name = Field(default="sign-in", description="The new token's.")


@open_router.get(sign_in.PATH, include_in_schema=False)
def show_sign_in(instance: TheInstance, code: str = "") -> HTMLResponse:
    """Chat programs fetch links to preview them, so this neither uses the code nor checks it."""
    if not re.fullmatch(sign_in.CODE, code):
        return plain_page(_HEADING, "<p>This link is not whole. Copy all of it.</p>", 400)
    link = shlex.quote(sign_in.link_url(instance, code))
    return plain_page(_HEADING, _COMMAND.format(link=escape(link)))


@open_router.post("/v1/sign-in", status_code=201)
def redeem_sign_in_link(instance: TheInstance, body: Redemption) -> IssuedToken:
    with instance.database.write() as connection:
        token_id, token = sign_in.redeem(connection, body.code, body.name, instance.now())
        return IssuedToken(**asdict(describe_token(connection, token_id)), token=token)
