"""The words for where a scan stands, and for what became of its findings."""

from enum import StrEnum

from darner.records.codes import Code


class ScanStatus(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELLED = "cancelled"


class ScanOutcome(Code):
    SCANNED = ("scanned", "The changes were read.")
    NO_CHANGES = ("no_changes", "The deploy changed no code that a scan reads.")
    FIRST_DEPLOY = (
        "first_deploy",
        "No earlier deploy is known to compare with. The next scan starts from this one.",
    )


class WaitingReason(Code):
    FINDINGS_LIMIT = (
        "findings_limit",
        "The project has had all the findings that it may have this month.",
        "Wait for the next UTC month, or raise `darner settings set --findings-per-month`.",
    )
    PULL_REQUEST_LIMIT = (
        "pull_request_limit",
        "The project has as many Code Quality fixes open as it may.",
        "Merge or close one, or raise `darner settings set --code-quality-pull-requests`.",
    )
    SPEND_LIMIT = (
        "spend_limit",
        "Too little of the day's budget is left for a scan.",
        "Wait for the next UTC day, or raise `darner budget` or "
        "`darner settings set --code-quality-daily-cost`.",
    )
    FEATURE_PAUSED = ("feature_paused", "darner is paused.", "Run `darner resume`.")
    FEATURE_UNAVAILABLE = (
        "feature_unavailable",
        "The server has no model.",
        "Give `darner serve` a provider's key, or DARNER_MODEL_URL.",
    )
    RETRYING = ("retrying", "The last try failed.", "It tries again by itself.")


class Fate(StrEnum):
    """`created` includes a finding whose resolved issue came back."""

    CREATED = "created"
    DUPLICATE = "duplicate"
    SUPPRESSED = "suppressed"
    CAPPED = "capped"
