"""What is known about each trigger, and which ones a fix fires at each stage."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Flag, auto

from darner.policy.workflows.facts import Facts, Stage
from darner.policy.workflows.filters import selects_all, selects_some


class Trait(Flag):
    """Each is a reason to worry less, so a trigger that the table lacks has none."""

    NOT_FIRED_BY_A_FIX = auto()
    CHECKS_OUT_DEFAULT_BRANCH = auto()
    CACHE_STAYS_ON_ITS_BRANCH = auto()
    CARRIES_NO_LABEL = auto()


_UNFIRED = Trait.NOT_FIRED_BY_A_FIX
_DEFAULT_BRANCH = Trait.CHECKS_OUT_DEFAULT_BRANCH
_OWN_CACHE = Trait.CACHE_STAYS_ON_ITS_BRANCH
_NO_LABEL = Trait.CARRIES_NO_LABEL

TRAITS = {
    "pull_request": _OWN_CACHE,
    "pull_request_target": _DEFAULT_BRANCH,
    "pull_request_review": _OWN_CACHE | _NO_LABEL,
    "pull_request_review_comment": _OWN_CACHE | _NO_LABEL,
    "push": _OWN_CACHE | _NO_LABEL,
    "create": _OWN_CACHE | _NO_LABEL,
    "merge_group": _OWN_CACHE | _NO_LABEL,
    "deployment": _NO_LABEL,
    "deployment_status": _NO_LABEL,
    "label": _DEFAULT_BRANCH,
    "check_run": _DEFAULT_BRANCH | _NO_LABEL,
    "check_suite": _DEFAULT_BRANCH | _NO_LABEL,
    "delete": _DEFAULT_BRANCH | _NO_LABEL,
    "issue_comment": _DEFAULT_BRANCH | _NO_LABEL,
    "repository_dispatch": _DEFAULT_BRANCH | _NO_LABEL,
    "status": _DEFAULT_BRANCH | _NO_LABEL,
    "workflow_run": _DEFAULT_BRANCH | _NO_LABEL,
    "branch_protection_rule": _UNFIRED | _DEFAULT_BRANCH,
    "discussion": _UNFIRED | _DEFAULT_BRANCH,
    "discussion_comment": _UNFIRED | _DEFAULT_BRANCH,
    "fork": _UNFIRED | _DEFAULT_BRANCH,
    "gollum": _UNFIRED | _DEFAULT_BRANCH,
    "issues": _UNFIRED | _DEFAULT_BRANCH,
    "milestone": _UNFIRED | _DEFAULT_BRANCH,
    "page_build": _UNFIRED | _DEFAULT_BRANCH,
    "public": _UNFIRED | _DEFAULT_BRANCH,
    "schedule": _UNFIRED | _DEFAULT_BRANCH,
    "watch": _UNFIRED | _DEFAULT_BRANCH,
    "registry_package": _UNFIRED,
    "release": _UNFIRED,
    "workflow_call": _UNFIRED,
    "workflow_dispatch": _UNFIRED,
}
FILTERS = ("types", "branches", "branches-ignore", "tags", "tags-ignore")


@dataclass(frozen=True, eq=False)
class Trigger:
    name: str
    filters: Mapping[str, list[str]]

    def has(self, trait: Trait) -> bool:
        return trait in TRAITS.get(self.name, Trait(0))

    @property
    def is_pull_request(self) -> bool:
        return self.name in ("pull_request", "pull_request_target")

    @property
    def types(self) -> list[str]:
        return [name.lower() for name in self.filters.get("types", [])]


def is_fired(trigger: Trigger, stage: Stage, facts: Facts) -> bool:
    """A fix opens with a commit that skips `push` and `pull_request`, and is then labelled."""
    match trigger.name:
        case "pull_request":
            return stage is not Stage.OPEN or "labeled" in trigger.types
        case "push":
            return bool(pushed_prefixes(trigger, stage, facts))
        case "merge_group":
            return stage is Stage.QUEUE
    return not trigger.has(Trait.NOT_FIRED_BY_A_FIX)


def pushed_prefixes(push: Trigger, stage: Stage, facts: Facts) -> list[str]:
    """The branches, by prefix, that carry the fix at this stage and that the filters let in."""
    prefixes = {
        Stage.OPEN: (),
        Stage.CI: facts.fix_prefixes,
        Stage.QUEUE: (*facts.fix_prefixes, facts.queue_prefix),
    }[stage]
    wanted, ignored = push.filters.get("branches"), push.filters.get("branches-ignore")
    only_tags = push.filters.get("tags") or push.filters.get("tags-ignore")
    if only_tags and wanted is None and ignored is None:
        return []
    return [
        prefix
        for prefix in prefixes
        if selects_some(wanted or [], prefix) and not selects_all(ignored or [], prefix)
    ]
