"""A fix's merge and a project's merge schedule in words."""

from datetime import UTC, datetime
from typing import Any

from darner.records.merge_windows import window_words

Json = dict[str, Any]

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


def freeze_words(schedule: Json) -> str | None:
    if schedule["frozen"]:
        return "frozen until `darner unfreeze`"
    end = schedule["frozen_until"] and datetime.fromisoformat(schedule["frozen_until"])
    is_ahead = end and end > datetime.now(UTC)
    return f"frozen until {end:%Y-%m-%d %H:%M %Z}" if is_ahead else None


def windows_words(schedule: Json) -> str:
    each = [window_words(one) for one in schedule["windows"]]
    return f"{'; '.join(each)} ({schedule['time_zone']})" if each else "any time"
