"""Whether a request for a fix is taken."""

from dataclasses import dataclass
from itertools import compress

from darner.projects.settings import Settings
from darner.records.failures import FailureCode
from darner.records.statuses import RunTrigger

# Anyone who can comment can cause these.
STRANGERS_CODES = (
    FailureCode.BOT_REQUEST,
    FailureCode.REQUEST_EDITED,
    FailureCode.WRITE_ACCESS_REQUIRED,
)


@dataclass(frozen=True, kw_only=True)
class Asking:
    """What the forge says. A person who asks through the API has had their role checked."""

    trigger: RunTrigger
    by_bot: bool = False
    edited: bool = False
    can_write: bool = True
    issue_is_open: bool = True
    text_is_known: bool = True


@dataclass(frozen=True, kw_only=True)
class Standing:
    """What darner knows. The counts are of the last 24 hours, without refused requests."""

    settings: Settings
    fix_in_progress: bool = False
    fix_is_open: bool = False
    issue_runs: int = 0
    repository_runs: int = 0
    has_model: bool = True
    has_sandbox: bool = True
    has_budget: bool = True


def why_ignored(asking: Asking) -> FailureCode | None:
    """What anyone who can comment may be refused for."""
    faults = asking.by_bot, asking.edited, not asking.can_write
    return next(compress(STRANGERS_CODES, faults), None)


def why_refused(asking: Asking, standing: Standing) -> FailureCode | None:
    """Who asks comes first, so that a stranger's request always has one of STRANGERS_CODES."""
    rules = standing.settings.fix_requests
    reasons = {
        FailureCode.DARNER_DISABLED: not standing.settings.enabled,
        FailureCode.COMMAND_OFF: asking.trigger is RunTrigger.COMMAND and not rules.allow_command,
        FailureCode.ISSUE_NOT_OPEN: not asking.issue_is_open,
        FailureCode.FIX_IN_PROGRESS: standing.fix_in_progress,
        FailureCode.FIX_OPEN: standing.fix_is_open,
        FailureCode.ISSUE_LIMIT: standing.issue_runs >= rules.daily_per_issue,
        FailureCode.REPOSITORY_LIMIT: standing.repository_runs >= rules.daily_per_repository,
        FailureCode.NO_MODEL: not standing.has_model,
        FailureCode.NO_SANDBOX: not standing.has_sandbox,
        FailureCode.NO_BUDGET: not standing.has_budget,
        FailureCode.TEXT_UNKNOWN: not asking.text_is_known,
    }
    return why_ignored(asking) or next((code for code, applies in reasons.items() if applies), None)
