"""Turns what went wrong into an HTTP answer."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response

from darner.forges import interface
from darner.records import refusals
from darner.records.problem import Problem
from darner.store.database import Unreachable

_STATUSES: dict[type[Problem], int] = {
    refusals.Unauthenticated: 401,
    refusals.Forbidden: 403,
    refusals.NotFound: 404,
    refusals.Conflict: 409,
    refusals.TooLarge: 413,
    refusals.Limited: 429,
    refusals.Unavailable: 503,
    interface.Unavailable: 503,
}
_SEE_SCHEMA = "/openapi.json describes every route."
_MISSHAPEN = "It has the wrong length, or a character that is not allowed there"
# pydantic ends a field's path with the type that it tried, such as `literal['never']`.
_TYPE_LABEL = re.compile(r"\[|^constrained-")


@dataclass(frozen=True)
class Refused:
    code: str | None
    message: str
    remedy: str


def refusal_of(error: Exception) -> tuple[int, Refused]:
    """With its status."""
    if isinstance(error, HTTPException):
        return error.status_code, Refused(None, f"{error.detail}.", _SEE_SCHEMA)
    if isinstance(error, RequestValidationError | ValidationError):
        return 400, Refused(None, _complaint(error.errors()), _SEE_SCHEMA)
    if isinstance(error, Unreachable):
        # No token can be checked meanwhile, so anyone may be asking.
        return 503, Refused(None, "The database cannot be reached.", "The server's log says why.")
    assert isinstance(error, Problem)
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 400)
    return status, Refused(getattr(error, "code", None), error.cause, error.remedy)


def answer_to(error: Exception) -> Response:
    status, refused = refusal_of(error)
    headers = dict(getattr(error, "headers", None) or {})
    if status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    if (wait := getattr(error, "retry_after", None)) is not None:
        headers["Retry-After"] = str(max(1, math.ceil(wait)))
    return Response(json.dumps(asdict(refused)), status, headers, "application/json")


def _complaint(errors: Sequence[Any]) -> str:
    """The first bad field, and each form that it may take. Never its value, which may be secret."""
    field = _field(errors[0]["loc"])
    said = dict.fromkeys(
        _MISSHAPEN if one["type"] == "string_pattern_mismatch" else one["msg"]
        for one in errors
        if _field(one["loc"]) == field
    )
    return f"{field}: {', or '.join(said).replace(', or Input should be', ', or')}."


def _field(location: Sequence[Any]) -> str:
    parts = [str(part)[:80] for part in location[1:] or location or ["input"]]
    return ".".join([parts[0], *(part for part in parts[1:] if not _TYPE_LABEL.search(part))])
