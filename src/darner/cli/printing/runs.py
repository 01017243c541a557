"""Runs in words. A value that this version does not know is printed as it came."""

from darner.cli.service.lists import SHORT_ID
from darner.cli.terminal.output import Json
from darner.cli.terminal.tables import minute, print_table
from darner.records.run_words import ORIGIN_WORDS, merge_words

_STATUSES = {
    "queued": "Queued",
    "diagnosing": "Running: finding the cause",
    "fixing": "Running: writing the fix",
    "reviewing": "Running: reviewing the fix",
    "awaiting_approval": "Awaiting approval",
    "pr_open": "PR open",
    "completed": "Completed",
    "not_eligible": "Not eligible",
    "failed": "Failed",
    "cancelled": "Cancelled",
}
_SOURCES = {
    "runtime": "runtime error",
    "build": "failed build",
    "code_quality": "code quality finding",
    "report": "reported problem",
}
_CHANNELS = {
    "review": "review finding",
    "slack": "report from Slack",
    "aikido": "Aikido finding",
    "sarif": "SARIF finding",
}


def status_words(run: Json) -> str:
    if run["status"] == "queued" and run["failure"]:
        return f"Waiting: {run['failure']['code']}"
    if run["status"] == "pr_open" and run["autonomy"] == "merge" and (merge := run["merge"]):
        is_yours = merge["status"] in ("held", "stopped")
        words = f"{merge['status']}: yours to merge" if is_yours else merge_words(merge)
        return words[0].upper() + words[1:]
    if (wait := run.get("deploy_wait")) and wait["code"] != "settling":
        return "Merged: not seen live"
    return _STATUSES.get(run["status"]) or str(run["status"])


def source_words(issue: Json) -> str:
    known = _CHANNELS.get(issue.get("channel", "")) or _SOURCES.get(issue["source"])
    return known or str(issue["source"])


def target_words(run: Json) -> str | None:
    if not (target := run["target"]):
        return None
    how = "one commit on" if run["delivery"] == "commit" else "a pull request stacked on"
    why = f". No commit was made. {target['why_stacked']}" if target["why_stacked"] else ""
    return f"{how} #{target['number']} ({target['branch']}){why}"


def resource_words(resource: Json) -> str:
    return f"{resource['type'].replace('_', ' ')} {resource['name']}"


def commit_words(commit: Json, *, of_finding: bool = False) -> str:
    origin = None if of_finding else ORIGIN_WORDS.get(commit["origin"])
    return f"commit {commit['sha'][:7]}" + (f" ({origin})" if origin else "")


def print_runs(runs: list[Json]) -> None:
    rows = [
        (
            run["id"][:SHORT_ID],
            status_words(run),
            run["resource"]["name"],
            run["title"],
            run["pull_request"] and f"#{run['pull_request']['number']}",
            minute(run["created_at"]),
        )
        for run in runs
    ]
    print_table(("ID", "Status", "Resource", "Title", "PR", "Started (UTC)"), rows, cut="Title")
