"""What an owner reads, and agrees to, before a change of the settings. Values are the API's."""

from dataclasses import dataclass
from typing import Any

from darner.records.plurals import counted

Json = dict[str, Any]

WHAT_IT_DOES = (
    "darner has a model diagnose this project's recurring errors from their events and source "
    "code. It proves each fix with a test, and opens a pull request in the connected repository."
)


@dataclass(frozen=True)
class Consent:
    question: str
    warnings: tuple[str, ...]


_MERGE = (
    "With merge, darner's fixes run your CI with the secrets that your pull request workflows "
    "get, and reach your production branch unread. That includes runs that start by themselves."
)
_UNGATED = (
    "The repository's workflows may then run darner's pull requests, or put their text in "
    "commands, with its secrets and before anyone has reviewed them. darner writes those changes "
    "from errors, which your users can influence. Allow it only if those workflows keep secrets "
    "from untrusted code. It is safer to gate them on a label that a person adds."
)
_TRUST = (
    "What you trust may run darner's fixes, with whatever secrets it has, before anyone has "
    "reviewed them."
)
_CODE_QUALITY = (
    "Code Quality sends the code that each production deploy changes to the model, and starts "
    "runs for what it finds, though no error was seen. It spends up to ${:,.2f} a day."
)
_REVIEW_FIXES = (
    "A fix of a review's findings reads, and runs the tests of, a pull request that nobody has "
    "merged. Whoever wrote it can influence the fix."
)
_REVIEW_COMMITS = (
    "darner may then push a commit to the branch of someone's pull request, where it runs your CI "
    "like a commit of theirs."
)


def consents_for(current: Json, change: Json) -> list[Consent]:
    """For all but turning darner on, which `enabling` words."""
    quality, fixes = change.get("code_quality", {}), change.get("review_fixes", {})
    daily_cost = (current["code_quality"] | quality)["daily_cost_usd"]
    trusts_more = any(
        not set(change.get(name, ())) <= set(current[name])
        for name in ("trusted_jobs", "trusted_ci")
    )
    asked = (
        (change.get("autonomy") == "merge", "Let darner merge its fixes?", _MERGE),
        (change.get("allow_ungated_workflows"), "Allow ungated workflows?", _UNGATED),
        (trusts_more, "Trust them?", _TRUST),
        (quality.get("enabled"), "Turn Code Quality on?", _CODE_QUALITY.format(daily_cost)),
        (fixes.get("enabled"), "Let darner fix review findings?", _REVIEW_FIXES),
        (fixes.get("allow_commit"), "Let it commit to their branches?", _REVIEW_COMMITS),
    )
    return [Consent(question, (warning,)) for applies, question, warning in asked if applies]


def features_for(current: Json, change: Json) -> list[str]:
    """The names of the capabilities without which the change is refused."""
    merges = change.get("autonomy") == "merge" != current["autonomy"]
    return ["darner.merge"] * merges + [
        f"darner.{name}"
        for name in ("code_quality", "review_fixes")
        if change.get(name, {}).get("enabled") and not current[name]["enabled"]
    ]


def enabling(model: Json | None, backlog: Json | None, *, in_person: bool) -> Consent:
    """`model` is that capability. There is no backlog while darner is on already."""
    starts = [_what_starts(backlog, in_person=in_person)] if backlog else []
    return Consent("Turn darner on?", (WHAT_IT_DOES, _where_data_goes(model), *starts))


def ceiling(most: Json, priced: bool | None) -> str:
    """In the unit that limits the server's model, and in both while it has none."""
    dollars, tokens = f"${most['cost_usd']:,.2f}", f"{most['unpriced_tokens']:,} tokens"
    return {True: dollars, False: tokens, None: f"{dollars} or {tokens}"}[priced]


def _where_data_goes(model: Json | None) -> str:
    sent = "this project's errors, logs and source code"
    if model and model["host"]:
        return f"It sends {sent}, with secrets hidden, to the model {model['message']}."
    unknown = f" {model['message']} {model['remedy']}" if model else ""
    return f"It sends {sent} to whichever model the server is given.{unknown}"


def _what_starts(backlog: Json, *, in_person: bool) -> str:
    now, later = backlog["starts_now"], backlog["when_seen_again"]["count"]
    priced = backlog["priced"]
    cost, daily = ceiling(now["at_most"], priced), ceiling(backlog["daily_limit"], priced)
    if now["count"] and in_person:
        said = f"It starts {counted(now['count'], 'run')} now, for at most {cost}."
    else:
        said, later = "It starts no run now.", later + now["count"]
    if later:
        said += f" Earlier issues start {counted(later, 'run')} if they are seen again."
    return f"{said} All projects together spend at most {daily} a day."
