"""Answers with a view that holds text straight from a model, a program or an event."""

import json

from fastapi import Response

from darner.proof.views import Json


def view_answer(view: Json, status: int = 200) -> Response:
    """In ASCII, since such text can hold half a surrogate pair, which UTF-8 cannot."""
    return Response(json.dumps(view, separators=(",", ":")), status, media_type="application/json")


def list_answer(views: list[Json]) -> Response:
    """As a WholeList."""
    return view_answer({"data": views, "has_more": False, "next_cursor": None})
