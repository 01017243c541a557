"""The HTTP client under every provider's SDK: what may leave, and the record of it."""

import json
from contextvars import ContextVar

import httpx2

from darner.models.choice import ENDPOINT, ModelChoice
from darner.models.transcript import Transcript
from darner.redaction.exact import MIN_LENGTH
from darner.redaction.secret import REDACTED

CALL_SECONDS = 20 * 60
_CONNECT_SECONDS = 15

# The OpenAI SDK adds an account's ids and headers from the environment. They are OpenAI's alone.
_ENDPOINT_HEADERS = (
    "host",
    "accept",
    "accept-encoding",
    "content-type",
    "content-length",
    "user-agent",
)

speaker: ContextVar[str] = ContextVar("speaker")


def open_client(choice: ModelChoice, transcript: Transcript | None) -> httpx2.AsyncClient:
    async def before(request: httpx2.Request) -> None:
        if choice.provider == ENDPOINT:
            for name in [name for name in request.headers if name not in _ENDPOINT_HEADERS]:
                del request.headers[name]
            if choice.key:
                request.headers["authorization"] = f"Bearer {choice.key}"
        if transcript:
            transcript.record(speaker.get(), "request", _parsed(request.content.decode()))

    async def after(response: httpx2.Response) -> None:
        if transcript:
            await response.aread()
            kind = "reply" if response.is_success else "error"
            transcript.record(speaker.get(), kind, _parsed(without_key(response.text, choice)))

    return httpx2.AsyncClient(
        timeout=httpx2.Timeout(CALL_SECONDS, connect=_CONNECT_SECONDS),
        # A redirect would carry a key in `x-api-key` to another host.
        follow_redirects=False,
        event_hooks={"request": [before], "response": [after]},
    )


def without_key(text: str, choice: ModelChoice) -> str:
    """Servers repeat a wrong key in their errors. A short one, such as `none`, is a dummy."""
    return text.replace(choice.key, REDACTED) if len(choice.key) >= MIN_LENGTH else text


def _parsed(body: str) -> object:
    try:
        return json.loads(body)
    except ValueError:
        return body
