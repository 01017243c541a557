"""The one protection rule that Gitea applies to a branch."""

from dataclasses import replace
from typing import Any

from msgspec import Struct

from darner.forges.gitea import shapes
from darner.forges.gitea.api import Api, segment
from darner.forges.interface import PermissionMissing
from darner.records.base_branch import BaseBranch, MergeMethod, RequiredCheck

# Fields that darner reads, or that can't make a merge wrong. Any other that is set is a rule.
_UNDERSTOOD = (
    *("branch_name", "rule_name", "priority", "created_at", "updated_at"),
    *("enable_push", "push_whitelist", "enable_force_push", "force_push_allowlist"),
    *("enable_merge_whitelist", "merge_whitelist", "unprotected_file_patterns"),
    *("enable_status_check", "status_check_contexts", "block_on_outdated_branch"),
    *("required_approvals", "enable_approvals_whitelist", "approvals_whitelist"),
    *("dismiss_stale_approvals", "ignore_stale_approvals", "block_on_rejected_reviews"),
    *("block_admin_merge_override", "apply_to_admins"),
)
_NAMES = {
    "require_signed_commits": "required_signatures",
    "protected_file_patterns": "file_path_restriction",
}


class _Tip(Struct):
    id: str


class _Branch(Struct):
    commit: _Tip
    protected: bool
    required_approvals: int
    enable_status_check: bool
    status_check_contexts: list[str] | None = None
    # Only an administrator is told.
    effective_branch_protection_name: str = ""


def base_branch(api: Api, name: str) -> BaseBranch:
    repository = api.get("", shapes.Repository)
    allowed = {
        MergeMethod.SQUASH: repository.allow_squash_merge,
        MergeMethod.MERGE: repository.allow_merge_commits,
        MergeMethod.REBASE: repository.allow_rebase,
    }
    methods = tuple(filter(allowed.get, allowed))
    base = BaseBranch(str(repository.id), "", methods, private=repository.private)
    if (branch := api.find(f"branches/{segment(name)}", _Branch)) is None:
        return replace(base, whole=False)
    contexts = branch.status_check_contexts if branch.enable_status_check else None
    base = replace(
        base,
        tip=branch.commit.id,
        required_checks=tuple(map(_required, contexts or ())),
        required_approvals=branch.required_approvals,
    )
    if not branch.protected:
        return base
    if (rule := _rule(api, branch.effective_branch_protection_name)) is None:
        return replace(base, whole=False)
    # The second is Forgejo's name.
    binds_admins = rule.get("block_admin_merge_override") or rule.get("apply_to_admins")
    unchecked = (key for key, is_set in rule.items() if is_set and not key.startswith(_UNDERSTOOD))
    return replace(
        base,
        requires_up_to_date=bool(rule.get("block_on_outdated_branch")),
        darner_can_bypass=repository.permissions.admin and not binds_admins,
        unchecked=tuple(_NAMES.get(key, key) for key in unchecked),
    )


def _required(context: str) -> RequiredCheck:
    return RequiredCheck(context, is_pattern=not set(context).isdisjoint("*?[{\\"))


def _rule(api: Api, name: str) -> dict[str, Any] | None:
    try:
        rules = api.get("branch_protections", list[dict[str, Any]])
    except PermissionMissing:
        return None
    return next((rule for rule in rules if rule.get("rule_name") == name), None)
