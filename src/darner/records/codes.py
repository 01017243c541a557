"""Why a run stopped or left no fix. Each code is defined once, with its message and remedy."""

from enum import StrEnum
from typing import Self


class Code(StrEnum):
    """A stable name for scripts, with words for people."""

    message: str
    remedy: str

    def __new__(cls, value: str, message: str = "", remedy: str = "") -> Self:
        code = str.__new__(cls, value)
        code._value_ = value
        code.message = message
        code.remedy = remedy
        return code


class FailureCode(Code):
    NO_DIAGNOSIS = (
        "no_diagnosis",
        "The model gave no usable diagnosis.",
        "Use a stronger model, one that can call tools.",
    )
    BUDGET_EXHAUSTED = (
        "budget_exhausted",
        "The run reached its limit on cost, tokens or steps.",
        "Raise the limit and run again.",
    )
    TIMED_OUT = (
        "timed_out",
        "The run reached its time limit.",
        "Raise --max-minutes, or use a faster model or test command.",
    )
    ATTEMPTS_EXHAUSTED = (
        "attempts_exhausted",
        "No attempt at a fix held up.",
        "Start from the diagnosis and the failing test, or try a stronger model.",
    )
    MODEL_UNAVAILABLE = (
        "model_unavailable",
        "The model could not be reached, or stayed rate limited.",
        "Check the provider's status and the address, then run again.",
    )
    MODEL_REFUSED = (
        "model_refused",
        "The model declined to work on this error.",
        "Try another model.",
    )
    MODEL_REQUEST_REJECTED = (
        "model_request_rejected",
        "The provider rejected the request.",
        "Check the key, the model's name and the size of its context.",
    )
    INTERNAL_ERROR = (
        "internal_error",
        "darner hit a fault of its own.",
        "Run again with DARNER_DEBUG=1 and report the trace.",
    )


class SkipCode(Code):
    """Why a run that finished hands over no fix."""

    NOT_FIXABLE = (
        "not_fixable",
        "No change to this repository fixes the error.",
        "Read the diagnosis.",
    )
    LOW_CONFIDENCE = (
        "low_confidence",
        "The diagnosis is too uncertain to build a fix on.",
        "Read the diagnosis. An event with frame variables often settles it.",
    )
    NO_PATCH = ("no_patch", "The fix changes no file.", "Read the diagnosis.")
    ALREADY_FIXED = (
        "already_fixed",
        "The error reproduces on the deployed commit, and the newer code no longer has it.",
        "Deploy the newer commit.",
    )
    POSSIBLE_CREDENTIAL = (
        "possible_credential",
        "The fix adds something that looks like a credential, so it was not kept.",
        "Make the change yourself from the diagnosis.",
    )
    POSSIBLE_PERSONAL_DATA = (
        "possible_personal_data",
        "The fix adds an email address to a public repository, so it was not kept.",
        "Make the change yourself from the diagnosis.",
    )
    PATCH_REJECTED = (
        "patch_rejected",
        "The fix breaks a rule on what a patch may change.",
        "Read the violations, then make the change yourself.",
    )
    PUBLISH_FAILED = (
        "publish_failed",
        "The fix could not be committed.",
        "Apply its diff yourself with `git apply`.",
    )


class RunFailure(Exception):
    """Ends a run with a failure code. `detail` is one sentence on this occurrence.

    `turned_away` says that the provider did no work for the call, and so bills none.
    """

    def __init__(self, code: FailureCode, detail: str = "", *, turned_away: bool = False) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail
        self.turned_away = turned_away or code is FailureCode.MODEL_REQUEST_REJECTED


class ContextOverflow(RunFailure):
    """The conversation no longer fits the model."""
