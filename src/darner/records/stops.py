"""Why darner gave up on merging a fix, and what a merge waits for."""

from darner.records.codes import Code

_YOURS = "Review it, then merge or close it yourself."
_PUSH = "Push a commit to the branch to run CI."


class MergeStop(Code):
    """A stopped fix stays open, and darner never takes it up again."""

    HANDED_OFF = (
        "handed_off",
        "Someone closed the pull request, made it a draft or changed its base branch.",
    )
    REVIEW_UNRESOLVED = (
        "review_unresolved",
        "The fix did not pass darner's review.",
        "Finish it yourself, or close it.",
    )
    SETTINGS_CHANGED = (
        "settings_changed",
        "The project's settings stopped allowing this merge.",
        _YOURS,
    )
    CHECKS_FAILED = (
        "checks_failed",
        "A check on the fix failed or was cancelled.",
        "Read that check, then mend the fix or close it.",
    )
    CHECKS_TIMED_OUT = (
        "checks_timed_out",
        "The checks did not all finish within 24 hours.",
        "See that each required check runs, and from the app that it is pinned to.",
    )
    BLOCKED_BY_RULES = (
        "blocked_by_rules",
        "The forge refuses the merge, for a rule that darner can't meet.",
        _YOURS,
    )
    NOT_MERGEABLE = (
        "not_mergeable",
        "The forge can't merge the pull request.",
        "Resolve any conflict, then merge it yourself.",
    )
    BRANCH_BEHIND = (
        "branch_behind",
        "The base branch has moved, and takes only branches that are up to date.",
        "Update the branch, then merge it yourself.",
    )
    REMOVED_FROM_QUEUE = (
        "removed_from_queue",
        "The fix left the merge queue without merging.",
        "See whether a check failed there or someone took it out.",
    )
    READS_FAILED = ("reads_failed", "darner could not read the pull request for too long.", _YOURS)
    UNREADABLE = (
        "unreadable",
        "darner could not read all of the checks, reviews, labels or commits.",
        _YOURS,
    )
    PERMISSION_MISSING = (
        "permission_missing",
        "darner lacks a permission that the merge needs, or no owner of the project can push.",
        "Merge this one yourself. Check `darner status`, and the owners' access on the forge.",
    )
    REPOSITORY_CHANGED = (
        "repository_changed",
        "The project is now linked to another repository.",
        _YOURS,
    )
    PAUSED_TOO_LONG = ("paused_too_long", "Merging was paused for more than 7 days.", _YOURS)
    # The API lists it, but a project is deleted in one step, and its fixes with it.
    CANCELLED = ("cancelled", "The project is being deleted.")
    REQUEST_REJECTED = ("request_rejected", "The forge refused the commit that starts CI.", _PUSH)
    CI_START_COMMIT_MISMATCH = (
        "ci_start_commit_mismatch",
        "The pull request never showed the commit that darner pushed to start CI.",
        _PUSH,
    )
    BRANCH_REFUSED = (
        "branch_refused",
        "The pull request is not on the branch that darner made for it.",
        _YOURS,
    )
    HEAD_UNVERIFIED = (
        "head_unverified",
        "The pull request's head is not the commit that darner proved and reviewed.",
        "Check who moved the branch.",
    )
    CHECKS_NOT_STARTED = (
        "checks_not_started",
        "The commit that should start CI still skips it.",
        _PUSH,
    )
    QUEUE_CARRIES_CI_SKIP = (
        "queue_carries_ci_skip",
        "The merge queue could copy a CI skip into the base branch.",
        "Take it out of the commits, the title and the description, then queue the fix.",
    )
    MERGE_CARRIES_CI_SKIP = (
        "merge_carries_ci_skip",
        "Every merge method that the branch allows could carry a CI skip into it.",
        "Take it out of the commits, the title and the description, then merge it.",
    )
    ALREADY_FIXED = (
        "already_fixed",
        "The base branch no longer has the error.",
        "Close the pull request, or keep it for its test.",
    )


class WaitCode(Code):
    """A waiting fix merges by itself once the wait ends."""

    JUST_OPENED = ("just_opened", "The pull request has just opened, and someone may yet hold it.")
    CHECKS = ("checks", "The checks have not all finished.")
    REVISION = ("revision", "A check failed, and darner tries one revision.")
    QUEUE = ("queue", "The fix is in the merge queue.")
    FORGE = ("forge", "The forge has yet to catch up.")
    UNREAD = ("unread", "The forge does not answer.")
    PAUSED = ("paused", "Merging is paused.", "Run `darner resume`.")
    FREEZE = ("freeze", "Merging is frozen.")
    WINDOW = ("window", "It is outside the project's merge windows.")
