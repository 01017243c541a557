"""Calls Slack's Web API."""

import logging
import re
from collections.abc import Iterator
from http.client import HTTPException
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, ValidationError

from darner.records.problem import Problem
from darner.records.times import HOUR, MINUTE

if TYPE_CHECKING:
    from slack_sdk.web import SlackResponse

Shape = TypeVar("Shape", bound=BaseModel)

SLACK_API = "https://slack.com/api/"
_SECONDS = 10
_PAGE = 200
_NOT_SLACK = "unreadable_answer"
_LATER = "Try again later."
_RECONNECT = "Copy the tokens from the app's settings, and connect the workspace again."
_INVITE = "Invite the app to the channel, and check that the channel is not archived."
# What may pass, by itself or once the workspace is connected again.
_PASSING = {
    **dict.fromkeys(("ratelimited", "internal_error", "fatal_error"), _LATER),
    **dict.fromkeys(("service_unavailable", "request_timeout"), _LATER),
    **dict.fromkeys(("invalid_auth", "not_authed", "account_inactive"), _RECONNECT),
    **dict.fromkeys(("token_revoked", "token_expired"), _RECONNECT),
    _NOT_SLACK: "Check the address of Slack's API, and Slack's status.",
}
_LASTING = {
    **dict.fromkeys(("not_in_channel", "channel_not_found", "is_archived"), _INVITE),
    "missing_scope": "Give the app the scopes of `darner slack manifest`, and install it again.",
}


class SlackError(Problem):
    """`wait` is the seconds for which Slack wants no more calls."""

    def __init__(self, cause: str, remedy: str, *, may_pass: bool, wait: float = 0) -> None:
        super().__init__(cause, remedy)
        self.may_pass, self.wait = may_pass, wait


class Slack:
    """Whatever is not an answer with `ok` raises a SlackError."""

    def __init__(self, url: str, token: str) -> None:
        from slack_sdk import WebClient

        # The SDK's log can quote answers, and its own retry could post a message twice.
        quiet = logging.Logger("slack_sdk", logging.CRITICAL)
        self.client = WebClient(token, url, _SECONDS, logger=quiet, retry_handlers=[])

    def call(self, method: str, **request: Any) -> "SlackResponse":
        from slack_sdk.errors import SlackApiError

        try:
            return self.client.api_call(method, **request)
        except SlackApiError as refused:
            raise _error_in(method, refused.response) from None
        except (OSError, HTTPException) as error:
            cause = f"Slack cannot be reached ({type(getattr(error, 'reason', error)).__name__})."
            raise SlackError(cause, "Check the server's network.", may_pass=True) from None
        except (ValueError, AttributeError):
            raise _error(method, _NOT_SLACK) from None

    def read(self, shape: type[Shape], method: str, field: str, **query: Any) -> Shape:
        return shaped(shape, method, self.call(method, params=query).get(field))

    def each(
        self, shape: type[Shape], method: str, field: str, pages: int, **query: Any
    ) -> Iterator[Shape]:
        """The items of a list, from its first few pages."""
        query["limit"] = _PAGE
        for _ in range(pages):
            answer = self.call(method, params=query)
            yield from (shaped(shape, method, one) for one in answer.get(field) or ())
            if not (cursor := (answer.get("response_metadata") or {}).get("next_cursor")):
                return
            query["cursor"] = cursor


def shaped(shape: type[Shape], method: str, value: object) -> Shape:
    try:
        return shape.model_validate(value)
    except ValidationError:
        raise _error(method, _NOT_SLACK) from None


def header_of(answer: "SlackResponse", name: str) -> str:
    return next((str(value) for key, value in answer.headers.items() if key.lower() == name), "")


def _error_in(method: str, answer: "SlackResponse") -> SlackError:
    said = str(answer.data.get("error")) if isinstance(answer.data, dict) else ""
    if answer.status_code == 429 or said == "ratelimited":
        asked = header_of(answer, "retry-after")
        return _error(method, "ratelimited", min(int(asked), HOUR) if asked.isdecimal() else MINUTE)
    is_code = answer.status_code < 500 and re.fullmatch(r"[a-z0-9_]{1,60}", said)
    return _error(method, said if is_code else _NOT_SLACK)


def _error(method: str, code: str, wait: float = 0) -> SlackError:
    remedy = (_PASSING | _LASTING).get(code, "Look the error up in Slack's documentation.")
    said = "something unreadable" if code == _NOT_SLACK else code
    cause = f"Slack answered {method} with {said}."
    return SlackError(cause, remedy, may_pass=code in _PASSING, wait=wait)
