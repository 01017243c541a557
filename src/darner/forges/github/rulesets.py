"""Adds what GitHub's rulesets say of a branch, at every level."""

from dataclasses import replace
from typing import Any

import msgspec
from msgspec import Struct

from darner.forges.github.api import Api
from darner.forges.github.transport import segment
from darner.forges.interface import PermissionMissing, Rejected
from darner.records.base_branch import BaseBranch, MergeMethod, MergeQueue, RequiredCheck

# No merge of a pull request can break these.
_BESIDE_THE_POINT = ("creation", "deletion", "non_fast_forward")
_NEED_APPROVAL = ("require_code_owner_review", "require_last_push_approval", "required_reviewers")
_UNDERSTOOD = (
    *_NEED_APPROVAL,
    "required_approving_review_count",
    "allowed_merge_methods",
    "dismiss_stale_reviews_on_push",
    "dismissal_restriction",
)


class _Rule(Struct):
    type: str
    ruleset_id: int
    parameters: dict[str, Any] = {}


class _Ruleset(Struct):
    current_user_can_bypass: str = ""


class _Context(Struct):
    context: str
    integration_id: int | None = None


class _StatusChecks(Struct):
    required_status_checks: list[_Context]
    strict_required_status_checks_policy: bool


class _Reviews(Struct):
    required_approving_review_count: int
    allowed_merge_methods: list[str] | None = None


def with_rulesets(
    api: Api, name: str, base: BaseBranch, queues: dict[str, MergeQueue]
) -> BaseBranch:
    """`queues` says what a queue would land, by its merge method."""
    try:
        rules = api.every(f"/rules/branches/{segment(name)}", _Rule)
        for rule in rules:
            base = _with_rule(base, rule, queues)
        ids = sorted({rule.ruleset_id for rule in rules})
        bypasses = {api.get(f"/rulesets/{one}", _Ruleset).current_user_can_bypass for one in ids}
    except (PermissionMissing, Rejected, msgspec.ValidationError) as refusal:
        # A private repository on the free plan has no rules, and is told so with a 403.
        has_none = "Upgrade to GitHub" in str(refusal)
        return base if has_none else replace(base, whole=False, rulesets_read=False)
    return replace(
        base,
        darner_can_bypass=base.darner_can_bypass or bool(bypasses - {"never", ""}),
        whole=base.whole and "" not in bypasses,
    )


def _with_rule(base: BaseBranch, rule: _Rule, queues: dict[str, MergeQueue]) -> BaseBranch:
    match rule.type:
        case "required_status_checks":
            asked = msgspec.convert(rule.parameters, _StatusChecks)
            more = (
                RequiredCheck(c.context, c.integration_id) for c in asked.required_status_checks
            )
            strict = base.requires_up_to_date or asked.strict_required_status_checks_policy
            required = tuple(dict.fromkeys((*base.required_checks, *more)))
            return replace(base, required_checks=required, requires_up_to_date=strict)
        case "pull_request":
            return _with_reviews(base, rule.parameters)
        case "merge_queue":
            method = str(rule.parameters.get("merge_method"))
            return replace(base, queue=queues.get(method, MergeQueue()))
        case "required_linear_history":
            return in_a_line(base)
        case harmless if harmless in _BESIDE_THE_POINT:
            return base
    return replace(base, unchecked=(*base.unchecked, rule.type))


def in_a_line(base: BaseBranch) -> BaseBranch:
    return replace(base, methods=tuple(way for way in base.methods if way is not MergeMethod.MERGE))


def _with_reviews(base: BaseBranch, parameters: dict[str, Any]) -> BaseBranch:
    """A rule that needs an approval only for some changes is taken to need one for the fix."""
    asked = msgspec.convert(parameters, _Reviews)
    allowed, count = asked.allowed_merge_methods, asked.required_approving_review_count
    some = int(any(map(parameters.get, _NEED_APPROVAL)))
    others = (name for name, is_set in parameters.items() if is_set and name not in _UNDERSTOOD)
    return replace(
        base,
        required_approvals=max(base.required_approvals, count, some),
        methods=tuple(way for way in base.methods if allowed is None or way in allowed),
        unchecked=(*base.unchecked, *others),
    )
