"""The two pages that a browser passes while it creates a GitHub App. A key or state guards each."""

import json
from html import escape
from typing import Annotated

from fastapi import APIRouter, Query
from starlette.responses import RedirectResponse, Response

from darner.projects.forge_apps import FORM_PATH, RETURN_PATH, app_form, finish_app
from darner.records.problem import Problem
from darner.server.api.context import TheInstance
from darner.server.pages import HEADERS, plain_page
from darner.server.refusals import answer_to

open_router = APIRouter(include_in_schema=False)

Key = Annotated[str, Query(max_length=200)]

_HEADING = "Create darner's GitHub App"
_FORM = """<p>GitHub asks you to confirm the App, and then to choose its repositories.
After that, run <code>darner git connect</code>.</p>
<form method="post" action="{action}">
<input type="hidden" name="manifest" value="{manifest}">
<button autofocus>Continue to GitHub</button>
</form>"""


@open_router.get(FORM_PATH)
def show_app_form(instance: TheInstance, key: Key = "") -> Response:
    try:
        form = app_form(instance, key)
    except Problem as problem:
        return _refusal(problem)
    body = _FORM.format(action=escape(form.action), manifest=escape(json.dumps(form.manifest)))
    return plain_page(_HEADING, body)


@open_router.get(RETURN_PATH)
def store_app(instance: TheInstance, state: Key = "", code: Key = "") -> Response:
    try:
        return RedirectResponse(finish_app(instance, state, code), 303, HEADERS)
    except Problem as problem:
        return _refusal(problem)


def _refusal(problem: Problem) -> Response:
    return plain_page(_HEADING, f"<p>{escape(str(problem))}</p>", answer_to(problem).status_code)
