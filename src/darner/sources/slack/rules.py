"""Which mentions become reports."""

from collections.abc import Sequence
from dataclasses import dataclass

from darner.records.codes import Code
from darner.sources.slack.shapes import Mention, User

# Besides a plain message, these are what a person's own can be.
_WRITTEN = (None, "thread_broadcast", "file_share")


class Ignored(Code):
    """Why a mention starts nothing. One with a remedy is answered in its thread."""

    UNBOUND = "unbound", "The channel is not bound to a project."
    REPEAT = "repeat", "It was delivered before."
    BOT = "bot", "A bot or an app wrote it."
    EDIT = "edit", "It is an edit."
    GIVEN_UP = (
        "given_up",
        "darner could not read this thread, or who wrote in it.",
        "Ask the project's owner to look at darner's Slack settings, then mention it again.",
    )
    OUTSIDER = (
        "outsider",
        "darner takes reports only from full members of its own workspace.",
        "Ask one to mention it here.",
    )
    EMPTY = (
        "empty",
        "There is nothing to look into yet.",
        "Mention darner again, with what happens and what should happen.",
    )
    UNDER_WAY = (
        "under_way",
        "This thread's report is still under way, and this message is not added to it.",
        "The outcome will be posted here.",
    )
    PULL_OPEN = (
        "pull_open",
        "This thread's report has a pull request open.",
        "Ask for changes there, or close it and mention darner again.",
    )
    PERSON_LIMIT = (
        "person_limit",
        "You have made as many reports here as one person may in 24 hours.",
        "Try again later, or ask the project's owner to raise the limit.",
    )
    CHANNEL_LIMIT = (
        "channel_limit",
        "This channel has made as many reports as it may in 24 hours.",
        "Try again later, or ask the project's owner to raise the limit.",
    )


@dataclass(frozen=True, kw_only=True)
class Standing:
    """How things stand in the mention's channel and thread."""

    reporters: Sequence[str]
    reports_per_day: int
    reports_per_person: int
    is_under_way: bool = False
    has_open_pull: bool = False


def ignored_at_once(mention: Mention, bot_user_id: str) -> Ignored | None:
    if mention.edited is not None or mention.subtype == "message_changed":
        return Ignored.EDIT
    is_bot = mention.bot_id or mention.user in (None, bot_user_id)
    return Ignored.BOT if is_bot or mention.subtype not in _WRITTEN else None


def ignored_author(user: User, team_id: str) -> Ignored | None:
    # Slackbot, which repeats reminders, is not marked as a bot.
    if user.is_bot or user.id == "USLACKBOT":
        return Ignored.BOT
    teams = [user.team_id, *(user.enterprise_user.teams if user.enterprise_user else ())]
    is_guest = user.is_restricted or user.is_ultra_restricted or user.is_stranger
    return Ignored.OUTSIDER if is_guest or user.deleted or team_id not in teams else None


def ignored_for_now(standing: Standing, user_id: str) -> Ignored | None:
    if standing.has_open_pull:
        return Ignored.PULL_OPEN
    if standing.is_under_way:
        return Ignored.UNDER_WAY
    if len(standing.reporters) >= standing.reports_per_day:
        return Ignored.CHANNEL_LIMIT
    is_spent = standing.reporters.count(user_id) >= standing.reports_per_person
    return Ignored.PERSON_LIMIT if is_spent else None
