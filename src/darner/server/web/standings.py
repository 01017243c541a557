"""Where a run stands, as a word or two and a tone."""

from darner.records.run_words import Json

_STATUSES = {
    "queued": ("Queued", ""),
    "diagnosing": ("Diagnosing", "busy"),
    "fixing": ("Fixing", "busy"),
    "reviewing": ("Reviewing", "busy"),
    "awaiting_approval": ("Awaiting approval", "warn"),
    "pr_open": ("Pull request open", "good"),
    "not_eligible": ("Not eligible", ""),
    "failed": ("Failed", "bad"),
    "cancelled": ("Cancelled", ""),
}
_SKIPS = {
    "patch_rejected": ("Rejected", "bad"),
    "shadow": ("Shadow only", ""),
    "approval_expired": ("Expired", ""),
    "declined": ("Declined", ""),
    "ungated_workflows": ("Held", "warn"),
    "forge_required": ("Fix written", "good"),
    "diagnose_only": ("Diagnosed", ""),
    "already_fixed": ("Already fixed", ""),
}
_PULLS = {"merged": ("Merged", "done"), "closed": ("Closed", "")}


def standing(run: Json) -> tuple[str, str]:
    status, pull, merge = run["status"], run["pull_request"], run["merge"]
    if status == "queued" and run["failure"]:
        return "Waiting", "warn"
    if status == "queued" and run["approval"]:
        return "Publishing", "busy"
    if (
        status == "pr_open"
        and run["autonomy"] == "merge"
        and merge["status"] in ("held", "stopped")
    ):
        return "Yours to merge", "warn"
    if status in _STATUSES:
        return _STATUSES[status]
    if skipped := run["pull_request_skipped"]:
        return _SKIPS.get(skipped, ("Fix kept" if run.get("fix_summary") else "No fix", ""))
    if run["revises"]:
        return "Revised", "good"
    return _PULLS.get(pull and pull["state"], ("Completed", ""))
