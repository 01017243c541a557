"""What a provider's error means for a run, and whether to try again."""

import re
from collections.abc import Mapping

from pydantic_ai.exceptions import (
    ContentFilterError,
    ModelAPIError,
    ModelConnectionError,
    ModelContextWindowExceededError,
    ModelHTTPError,
    ModelQuotaExceededError,
    ModelRequestRejectedError,
    ModelTimeoutError,
    UserError,
)

from darner.models.choice import ModelChoice
from darner.models.wire import without_key
from darner.records.failures import ContextOverflow, FailureCode, RunFailure
from darner.records.problem import Problem
from darner.redaction.generic import find_generic
from darner.redaction.secret import REDACTED, hide

BACKOFF_SECONDS = (1, 4, 15, 40)
MAX_RETRY_AFTER_SECONDS = 120
# Nothing listens there, most often because the address is wrong, so a person learns of it soon.
_CONNECT_RETRIES = 2
# Not 408, 504 or 524: a gateway gave up waiting, while the model may have gone on and been billed.
_TRY_AGAIN = (429, 500, 502, 503, 529)
_POLICY_CODES = ("content_filter", "content_policy_violation", "invalid_prompt", "cyber_policy")
_MAX_QUOTE = 160

REFUSED = "The model or its provider's filter declined to answer."


def retry_delay(error: Exception, retries: int) -> float | None:
    """Seconds until the next try. Only a call that was turned away, and so not billed, gets one."""
    if retries >= len(BACKOFF_SECONDS) or _is_rejection(error):
        return None
    if _never_connected(error):
        return BACKOFF_SECONDS[retries] if retries < _CONNECT_RETRIES else None
    if not isinstance(error, ModelHTTPError) or error.status_code not in _TRY_AGAIN:
        return None
    delay = BACKOFF_SECONDS[retries] if error.retry_after is None else error.retry_after
    return delay if delay <= MAX_RETRY_AFTER_SECONDS else None


def as_failure(error: Exception, choice: ModelChoice) -> RunFailure:
    # The SDKs wrap a failure to write the transcript as one of the connection.
    if unwritten := next((cause for cause in _causes(error) if isinstance(cause, Problem)), None):
        return RunFailure(FailureCode.INTERNAL_ERROR, unwritten.cause)
    code = error.provider_error_code if isinstance(error, ModelAPIError) else None
    if isinstance(error, ContentFilterError) or code in _POLICY_CODES:
        return RunFailure(FailureCode.MODEL_REFUSED, REFUSED)
    if isinstance(error, ModelContextWindowExceededError):
        detail = f"The conversation does not fit the context of {choice.name}."
        return ContextOverflow(FailureCode.MODEL_REQUEST_REJECTED, detail)
    rejected = _is_rejection(error)
    failure = FailureCode.MODEL_REQUEST_REJECTED if rejected else FailureCode.MODEL_UNAVAILABLE
    busy = isinstance(error, ModelHTTPError) and error.status_code in _TRY_AGAIN
    return RunFailure(
        failure, _describe(error, choice), turned_away=busy or _never_connected(error)
    )


def _never_connected(error: Exception) -> bool:
    return isinstance(error, ModelConnectionError) and error.phase in ("pool", "connect")


def _is_rejection(error: Exception) -> bool:
    if isinstance(error, ModelRequestRejectedError | ModelQuotaExceededError | UserError):
        return True
    status = error.status_code if isinstance(error, ModelHTTPError) else 0
    return 400 <= status < 500 and status not in (408, 429)


def _describe(error: Exception, choice: ModelChoice) -> str:
    if isinstance(error, ModelHTTPError):
        said = _quote(_message(error.body), choice)
        return f"{choice.url} answered {error.status_code}{': ' if said else ''}{said}."
    if _never_connected(error):
        reason = _quote(str(_causes(error)[-1]), choice) or "it timed out"
        return f"No connection could be made to {choice.url}: {reason}."
    if isinstance(error, ModelTimeoutError | TimeoutError):
        return f"{choice.url} did not answer in time."
    if isinstance(error, ModelConnectionError):
        return f"The connection to {choice.url} broke before it answered."
    if _is_rejection(error):
        return f"{_quote(str(error), choice)}."
    return f"{choice.url} gave an answer that could not be read ({type(error).__name__})."


def _causes(error: BaseException) -> list[BaseException]:
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    return chain


def _message(body: object) -> str:
    if isinstance(body, Mapping):
        return _message(body.get("error") or body.get("message") or body.get("detail"))
    return body if isinstance(body, str) and not body.lstrip().startswith("<") else ""


def _quote(said: str, choice: ModelChoice) -> str:
    """The first sentence, without the key: OpenAI repeats a wrong one's two ends."""
    said = " ".join(without_key(said, choice)[:2000].split())
    said = re.sub(r"\S*\*{3}\S*[^\s.]", REDACTED, hide(said, find_generic(said, in_code=False)))
    return said.partition(". ")[0][:_MAX_QUOTE].rstrip(".")
