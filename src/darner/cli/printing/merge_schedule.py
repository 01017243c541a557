"""A project's merge schedule in words."""

from datetime import UTC, datetime

from darner.cli.terminal.output import Json
from darner.records.merge_windows import window_words


def freeze_words(schedule: Json) -> str | None:
    if schedule["frozen"]:
        return "frozen until `darner unfreeze`"
    end = schedule["frozen_until"] and datetime.fromisoformat(schedule["frozen_until"])
    is_ahead = end and end > datetime.now(UTC)
    return f"frozen until {end:%Y-%m-%d %H:%M %Z}" if is_ahead else None


def windows_words(schedule: Json) -> str:
    each = [window_words(one) for one in schedule["windows"]]
    return f"{'; '.join(each)} ({schedule['time_zone']})" if each else "any time"
