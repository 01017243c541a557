"""The states that projects, issues and runs are in."""

from enum import StrEnum


class Autonomy(StrEnum):
    DIAGNOSE_ONLY = "diagnose_only"
    OPEN_PR = "open_pr"
    MERGE = "merge"


class Publication(StrEnum):
    """What happens to a finished fix, from the most cautious choice to the least."""

    SHADOW = "shadow"
    APPROVAL = "approval"
    AUTOMATIC = "automatic"


class ResourceType(StrEnum):
    FUNCTION = "function"
    DURABLE_FUNCTION = "durable_function"
    FRONTEND = "frontend"
    SERVICE = "service"


class IssueStatus(StrEnum):
    OPEN = "open"
    RESOLVED = "resolved"
    IGNORED = "ignored"


class IssueSource(StrEnum):
    RUNTIME = "runtime"
    BUILD = "build"
    CODE_QUALITY = "code_quality"
    REPORT = "report"


class Channel(StrEnum):
    """The way that an issue reached darner."""

    SDK = "sdk"
    OTLP = "otlp"
    LOG = "log"
    SENTRY = "sentry"
    DEPLOY = "deploy"
    FORGE = "forge"
    CI = "ci"
    SCAN = "scan"
    REVIEW = "review"
    SLACK = "slack"
    AIKIDO = "aikido"
    SARIF = "sarif"
    # darner's own request to revert a fix.
    REVERT = "revert"


class RunStatus(StrEnum):
    QUEUED = "queued"
    DIAGNOSING = "diagnosing"
    FIXING = "fixing"
    REVIEWING = "reviewing"
    AWAITING_APPROVAL = "awaiting_approval"
    PR_OPEN = "pr_open"
    COMPLETED = "completed"
    NOT_ELIGIBLE = "not_eligible"
    FAILED = "failed"
    CANCELLED = "cancelled"


WORKING = (RunStatus.DIAGNOSING, RunStatus.FIXING, RunStatus.REVIEWING)
IN_PROGRESS = (RunStatus.QUEUED, *WORKING, RunStatus.AWAITING_APPROVAL)


class Approval(StrEnum):
    PENDING = "pending"
    APPROVED = "approved"
    REJECTED = "rejected"
    EXPIRED = "expired"


class CiState(StrEnum):
    """Of darner's latest commit on a pull request."""

    DUE = "due"
    HELD = "held"
    AWAITED = "awaited"
    PASSED = "passed"
    FAILED = "failed"
    # No result came, or someone pushed over the commit.
    UNKNOWN = "unknown"


class MergeStatus(StrEnum):
    WAITING_FOR_CHECKS = "waiting_for_checks"
    QUEUED = "queued"
    MERGED = "merged"
    HELD = "held"
    STOPPED = "stopped"


class RunTrigger(StrEnum):
    """What started a run."""

    EVENT = "event"
    BACKLOG = "backlog"
    PERSON = "person"
    COMMAND = "command"
    LABEL = "label"
    MENTION = "mention"
    REVISION = "revision"
    FOLLOW_UP = "follow_up"
    REVERT = "revert"
