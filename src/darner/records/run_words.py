"""A run, as the API gives it, in words that the terminal and the web app share."""

from typing import Any

from darner.records.lineage import LineageHold, Untraced

Json = dict[str, Any]

CI_WORDS = {
    "due": "darner is about to decide whether to start it.",
    "held": "Not started.",
    "awaited": "Started.",
    "passed": "Passed.",
    "failed": "Failed.",
    "unknown": "Started; darner has no result.",
}
ORIGIN_WORDS = {
    "push": "deployed from a push",
    "client_reported": "named by the deploy, whose files match it",
    "client_reported_repository": "named by the deploy, and on the production branch",
    "repository": "the production branch's head, which may not be deployed",
}
OUTCOME_WORDS = {
    "effective": "The error stayed away for 14 days.",
    "inconclusive": "The error was seen again, in a way that does not blame the fix.",
    "ineffective": "The error came back, or never went away.",
    "regressed": "A new error was traced to the fix.",
}
RELATION_WORDS = {
    "regression": "The error was traced to the fix of run {}.",
    "recurrence": "The error was seen after the fix of run {} went live.",
    None: "It follows the fix of run {}.",
}
LINEAGE_WORDS = {code.value: code.message for code in (*LineageHold, *Untraced)}

_WAITING = {"waiting_for_checks": "waiting for CI", "queued": "queued to merge"}
_BARRED = {
    "paused": "paused while merging is off",
    "freeze": "waiting for the freeze to end",
    "window": "waiting for a merge window",
}
_MERGED = {True: "merged by darner", False: "merged by someone else"}


def merge_words(merge: Json) -> str:
    status: str = merge["status"]
    if status in _WAITING:
        return _BARRED.get(merge["reason"]) or _WAITING[status]
    if status == "stopped" and merge["reason"] not in (None, "manual_deploy"):
        return f"stopped ({merge['reason'].replace('_', ' ')})"
    return _MERGED.get(merge["merged_by_darner"], status)
