"""Turns what a forge or git refuses into a step's outcome."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from darner.forges.interface import (
    AccessLost,
    ForgeError,
    PermissionMissing,
    Rejected,
    Unavailable,
)
from darner.git import mirror
from darner.publishing.outcomes import Skipped
from darner.records.problem import Problem
from darner.records.skips import SkipCode

Arguments = ParamSpec("Arguments")
Outcome = TypeVar("Outcome")
_CODES: dict[type[Problem], SkipCode] = {
    AccessLost: SkipCode.ACCESS_LOST,
    mirror.NoAccess: SkipCode.ACCESS_LOST,
    PermissionMissing: SkipCode.PERMISSION_MISSING,
    Rejected: SkipCode.PUBLISH_FAILED,
    mirror.PushRefused: SkipCode.PUBLISH_FAILED,
    mirror.BranchMoved: SkipCode.BRANCH_MOVED,
}


class Refused(Exception):
    """Ends a step that `ending_in_a_code` wraps."""

    def __init__(self, skipped: Skipped) -> None:
        super().__init__(skipped.code)
        self.skipped = skipped


def ending_in_a_code(
    step: Callable[Arguments, Outcome],
) -> Callable[Arguments, Outcome | Skipped]:
    """A lasting refusal is returned. Whatever a retry may cure raises the forge's `Unavailable`."""

    @wraps(step)
    def guarded(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Outcome | Skipped:
        try:
            return step(*args, **kwargs)
        except mirror.Unavailable as problem:
            raise Unavailable(problem.cause, problem.remedy) from None
        except Refused as refused:
            return refused.skipped
        except tuple(_CODES) as problem:
            code = next(code for kind, code in _CODES.items() if isinstance(problem, kind))
            return Skipped(code, problem.cause, problem.remedy)

    return guarded


def refusals(**writes: Callable[[], None]) -> tuple[str, ...]:
    """Make writes that a pull request can do without, and return a note for each one refused."""
    notes = []
    for name, write in writes.items():
        try:
            write()
        except Unavailable:
            raise
        except ForgeError as refusal:
            notes.append(f"The forge refused the {name}. {refusal}")
    return tuple(notes)
