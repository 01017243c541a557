"""What darner can tell of, and where."""

from enum import StrEnum

from darner.records.codes import Code


class DestinationKind(StrEnum):
    SLACK = "slack"
    WEBHOOK = "webhook"


class Topic(Code):
    """Each one's message is its label."""

    PULL_REQUEST_OPENED = "pull_request_opened", "Pull request opened"
    APPROVAL_NEEDED = "approval_needed", "Approval needed"
    HELD = "held", "Fix held"
    RESOLVED = "resolved", "Issue resolved"
    REGRESSED = "regressed", "Issue regressed"


# The others are about a run.
ABOUT_ISSUES = (Topic.RESOLVED, Topic.REGRESSED)
