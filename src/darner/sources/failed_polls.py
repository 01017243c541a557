"""What a poll of Sentry or Aikido that failed leaves behind: an error to show, and a wait."""

import logging
from typing import Any

from pydantic import BaseModel

from darner.projects.fields import Moment
from darner.projects.instance import Instance
from darner.projects.secrets import redactor_for
from darner.records.problem import Problem
from darner.records.times import DAY, MINUTE
from darner.sources.json_api import Failure

MAX_BACKOFF_SECONDS = 15 * MINUTE

_log = logging.getLogger(__name__)


class PollError(BaseModel):
    time: Moment
    message: str
    remedy: str


def backoff(failures: int, asked: float) -> float:
    """The seconds to wait after this many failures in a row."""
    return float(min(asked, DAY) or min(MINUTE * 2 ** min(failures - 1, 10), MAX_BACKOFF_SECONDS))


def problem_of(failure: Exception, server: str) -> Problem:
    """A fault of darner's own is logged, and shown by its type alone."""
    if isinstance(failure, Problem):
        return failure
    _log.error("A poll of %s failed", server, exc_info=failure)
    cause = f"darner failed while polling ({type(failure).__name__})."
    return Problem(cause, "The server's log has the trace.")


def retry_after(problem: Problem) -> float:
    return problem.retry_after if isinstance(problem, Failure) else 0


def saved_error(instance: Instance, project_id: str, problem: Problem) -> dict[str, Any]:
    """A PollError, as a connection's row keeps it."""
    may_pass = isinstance(problem, Failure) and (problem.retry_after or problem.status >= 500)
    remedy = "darner tries again by itself, and loses nothing." if may_pass else problem.remedy
    message = redactor_for(instance, project_id).text(problem.cause)
    return {"time": instance.now(), "message": message, "remedy": remedy}
