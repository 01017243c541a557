"""Every setting's field, with its page, its group and a line of help."""

from dataclasses import dataclass

from darner.records.review import Severity
from darner.server.web.pages.settings.edits import (
    LINES,
    MOMENT,
    NUMBER,
    TEXT,
    TICK,
    WINDOWS,
    Field,
    Group,
)


@dataclass(frozen=True)
class Page:
    title: str
    path: str
    groups: tuple[Group, ...]


# It has a button of its own, above the groups.
ENABLED = Field("enabled", TICK, "darner is on", "Recurring errors start runs.")

_AUTONOMY = (
    ("diagnose_only", "Diagnose only"),
    ("open_pr", "Open a pull request"),
    ("merge", "Open a pull request and merge it"),
)
_PUBLICATION = (
    ("shadow", "Keep it on the run"),
    ("approval", "Wait for approval"),
    ("automatic", "Publish it at once"),
)
_SEVERITIES = tuple((severity.value, severity.title()) for severity in Severity)

# A table reads best with a row for each field.
# fmt: off
_RUNS = Group("Runs", (
    Field("autonomy", TEXT, "How far darner goes",
          "It merges only a fix whose test reproduces the error and whose CI passes.", _AUTONOMY),
    Field("environments", LINES, "Environments",
          "Errors from these start runs. One on each line."),
))
_PUBLISHING = Group("Pull requests", (
    Field("publication", TEXT, "A finished fix",
          "In a public repository, it is never published without approval.", _PUBLICATION),
    Field("approval_days", NUMBER, "Days to approve",
          "After that, a waiting fix expires."),
    Field("max_open_pull_requests", NUMBER, "Open pull requests",
          "Automatic runs wait while this many are open."),
))
_PATCHES = Group("What a fix may change", (
    Field("patch_policy.max_files", NUMBER, "Files",
          "The most that one fix changes."),
    Field("patch_policy.max_lines", NUMBER, "Lines",
          "The most that one fix adds and removes."),
    Field("patch_policy.allowed_paths", LINES, "Allowed paths",
          "Fixes stay inside these globs, such as `src/**`. With none, any path will do."),
    Field("patch_policy.denied_paths", LINES, "Denied paths",
          "No fix changes a file that matches one of these globs."),
    Field("patch_policy.allow_lock_files", TICK, "Change lock files",
          "Such as `uv.lock` and `package-lock.json`."),
))
_SANDBOX = Group("Sandbox", (
    Field("sandbox.network", TICK, "Network in set-up",
          "For installing packages. Tests and the model's code never have one."),
    Field("sandbox.hosts", LINES, "Hosts",
          "Set-up reaches only these, even private ones. With none, it reaches any public host."),
))
_MERGING = Group("Merging", (
    Field("merge_policy.human_review_paths", LINES, "Human review paths",
          "A fix that changes a file under one of these globs is held for a person."),
    Field("merge_schedule.windows", WINDOWS, "Merge windows",
          "Fixes merge only then, such as `mon-thu 9-16`. With none, any time will do."),
    Field("merge_schedule.time_zone", TEXT, "Time zone",
          "Of the windows, such as `Europe/Berlin`."),
    Field("merge_schedule.frozen", TICK, "Freeze",
          "No fix merges until you clear this. Fixes still open, and wait."),
    Field("merge_schedule.frozen_until", MOMENT, "Freeze until",
          "A freeze that ends by itself. The time is in UTC."),
))
_GATE = Group("Workflow gate", (
    Field("allow_ungated_workflows", TICK, "Allow ungated workflows",
          "Open pull requests even where a workflow could run them with secrets."),
    Field("trusted_jobs", LINES, "Trusted jobs",
          "These hold no fix. `darner check workflows` gives each job's hash."),
    Field("trusted_ci", LINES, "Trusted CI services",
          "These outside services hold no fix. One name on each line."),
))
_FIX_REQUESTS = Group("Fixes of the forge's issues", (
    Field("fix_requests.allow_command", TICK, "Fix command",
          "Someone with write access asks with `@darner fix` in a comment."),
    Field("fix_requests.trigger_labels", LINES, "Trigger labels",
          "Adding one of these to an issue asks for a fix."),
    Field("fix_requests.daily_per_repository", NUMBER, "Fixes a day",
          "In the repository, in any 24 hours."),
    Field("fix_requests.daily_per_issue", NUMBER, "Fixes a day for one issue",
          "In any 24 hours."),
))
_REVIEWS = Group("Reviews of pull requests", (
    Field("reviews.allow_command", TICK, "Review command",
          "Someone with write access asks with `@darner review` in a comment."),
    Field("reviews.daily_per_repository", NUMBER, "Reviews a day",
          "In the repository, in any 24 hours."),
    Field("review_fixes.enabled", TICK, "Fixes for review findings",
          "A maintainer can have findings fixed in a stacked pull request."),
    Field("review_fixes.allow_commit", TICK, "Commits to the reviewed branch",
          "Such a fix may be one commit on the pull request's own branch."),
))
_CODE_QUALITY = Group("Scans of deploys", (
    Field("code_quality.enabled", TICK, "Code Quality",
          "Scan what each production deploy changes. Its fixes open as drafts, and never merge."),
    Field("code_quality.min_severity", TEXT, "Least severity",
          "Lesser findings make no issue.", _SEVERITIES),
    Field("code_quality.findings_per_month", NUMBER, "Findings a month",
          "Scans wait once they have recorded this many."),
    Field("code_quality.max_open_pull_requests", NUMBER, "Open pull requests",
          "Code Quality waits while this many of its own are open."),
    Field("code_quality.daily_cost_usd", NUMBER, "Dollars a day",
          "For its scans and runs together, within the instance's budget."),
))

BUDGETS = (
    Group("Limits", (
        Field("run_cost_usd", NUMBER, "Dollars for a run",
              "darner makes no call that could take a run past this."),
        Field("daily_cost_usd", NUMBER, "Dollars a day",
              "For all projects together, in a UTC day."),
        Field("run_minutes", NUMBER, "Minutes for a run",
              "A run that takes longer is stopped."),
    )),
    Group("Limits for a model with no known price", (
        Field("run_unpriced_tokens", NUMBER, "Tokens for a run",
              "Sent and received together."),
        Field("daily_unpriced_tokens", NUMBER, "Tokens a day",
              "For all projects together, in a UTC day."),
    )),
)
# fmt: on

GENERAL = Page("General", "/settings", (_RUNS, _PUBLISHING))
PAGES = (
    GENERAL,
    Page("Fixes", "/settings/fixes", (_PATCHES, _SANDBOX)),
    Page("Merging and CI", "/settings/merging", (_MERGING, _GATE)),
    Page("Requests and reviews", "/settings/requests", (_FIX_REQUESTS, _REVIEWS)),
    Page("Code Quality", "/settings/code-quality", (_CODE_QUALITY,)),
)
