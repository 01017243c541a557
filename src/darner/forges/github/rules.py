"""A branch's merge settings and classic protection, read without the right to administer."""

from dataclasses import replace

from msgspec import Struct, field

from darner.forges.github import graph
from darner.forges.github.api import Api
from darner.forges.github.rulesets import in_a_line, with_rulesets
from darner.forges.github.shapes import Visibility
from darner.forges.github.transport import segment
from darner.forges.interface import PermissionMissing
from darner.records.base_branch import BaseBranch, MergeMethod, MergeQueue, RequiredCheck

_CLASSIC = """query($owner: String!, $name: String!, $branch: String!, $ref: String!) {
  repository(owner: $owner, name: $name) {
    mergeQueue(branch: $branch) { configuration { mergeMethod } }
    ref(qualifiedName: $ref) { refUpdateRule {
      requiredApprovingReviewCount requiredStatusCheckContexts requiresCodeOwnerReviews
      requiresConversationResolution requiresLinearHistory requiresSignatures
} } } }"""


class _Repository(Visibility):
    """The settings show only to those who may write."""

    id: int
    permissions: dict[str, bool] = field(default_factory=dict)
    allow_squash_merge: bool | None = None
    allow_merge_commit: bool = False
    allow_rebase_merge: bool = False
    squash_merge_commit_title: str = ""
    squash_merge_commit_message: str = ""
    merge_commit_message: str = ""


class _Context(Struct):
    context: str
    app_id: int | None


class _StatusChecks(Struct):
    enforcement_level: str = ""
    checks: list[_Context] = []
    strict: bool = False


class _Protection(Struct):
    enabled: bool | None = None
    required_status_checks: _StatusChecks = field(default_factory=_StatusChecks)


class _Tip(Struct):
    sha: str


class _Branch(Struct):
    commit: _Tip
    # Rulesets set it too.
    protected: bool
    protection: _Protection = field(default_factory=_Protection)


class _Rule(graph.Node):
    required_approving_review_count: int | None
    required_status_check_contexts: list[str] | None
    requires_code_owner_reviews: bool
    requires_conversation_resolution: bool
    requires_linear_history: bool
    requires_signatures: bool


class _Ref(graph.Node):
    ref_update_rule: _Rule | None


class _Queue(graph.Node):
    configuration: dict[str, str | None] | None


class _Classic(graph.Node):
    merge_queue: _Queue | None
    ref: _Ref | None


def base_branch(api: Api, name: str) -> BaseBranch:
    repository = api.get("", _Repository)
    allowed = {
        MergeMethod.SQUASH: repository.allow_squash_merge,
        MergeMethod.MERGE: repository.allow_merge_commit,
        MergeMethod.REBASE: repository.allow_rebase_merge,
    }
    methods, is_shown = tuple(filter(allowed.get, allowed)), allowed[MergeMethod.SQUASH] is not None
    base = BaseBranch(str(repository.id), "", methods, whole=False, private=repository.is_private)
    if (branch := api.find(f"/branches/{segment(name)}", _Branch)) is None:
        return base
    base = replace(base, tip=branch.commit.sha, whole=is_shown)
    queues = _queues(repository)
    if branch.protected and branch.protection.enabled is not False:
        checks = branch.protection.required_status_checks
        base = _with_rule(api, name, _with_checks(base, checks, repository), queues)
    return with_rulesets(api, name, base, queues)


def _queues(repository: _Repository) -> dict[str, MergeQueue]:
    """What a queue lands under each method. A default that darner does not know lands anything."""
    squashed, titled = repository.squash_merge_commit_message, repository.squash_merge_commit_title
    return {
        "SQUASH": MergeQueue(
            lands_commit_messages=titled != "PR_TITLE" or squashed not in ("PR_BODY", "BLANK"),
            lands_description=squashed not in ("COMMIT_MESSAGES", "BLANK"),
        ),
        "MERGE": MergeQueue(True, repository.merge_commit_message not in ("PR_TITLE", "BLANK")),
        "REBASE": MergeQueue(True, False),
    }


def _with_checks(base: BaseBranch, asked: _StatusChecks, repository: _Repository) -> BaseBranch:
    # An id of -1 allows any app.
    pins = ((c.context, c.app_id if c.app_id != -1 else None) for c in asked.checks)
    is_admin = repository.permissions.get("admin", False)
    return replace(
        base,
        required_checks=tuple(
            RequiredCheck(*pin) for pin in pins if asked.enforcement_level != "off"
        ),
        requires_up_to_date=asked.strict,
        darner_can_bypass=is_admin and asked.enforcement_level != "everyone",
    )


def _with_rule(api: Api, name: str, base: BaseBranch, queues: dict[str, MergeQueue]) -> BaseBranch:
    try:
        classic = graph.ask(api, _CLASSIC, _Classic, branch=name, ref=f"refs/heads/{name}")
    except PermissionMissing:
        return replace(base, whole=False)
    if classic.merge_queue:
        method = (classic.merge_queue.configuration or {}).get("mergeMethod")
        base = replace(base, queue=queues.get(method or "", MergeQueue()))
    if classic.ref is None or (rule := classic.ref.ref_update_rule) is None:
        return replace(base, whole=False)
    unchecked = {
        "required_signatures": rule.requires_signatures,
        "required_review_thread_resolution": rule.requires_conversation_resolution,
    }
    # A check that only GraphQL names may be pinned to an app, which it does not tell.
    known = {check.name for check in base.required_checks}
    return replace(
        in_a_line(base) if rule.requires_linear_history else base,
        required_approvals=rule.required_approving_review_count
        or int(rule.requires_code_owner_reviews),
        unchecked=tuple(filter(unchecked.get, unchecked)),
        whole=base.whole and known.issuperset(rule.required_status_check_contexts or ()),
    )
