"""Why a job holds a fix. Each code is defined once, with its message and remedy."""

from dataclasses import dataclass, field

from darner.policy.workflows.model import Site
from darner.records.codes import Code


class Privilege(Code):
    """What a job could hand to a fix. privileges.py has a function of each name."""

    READS_SECRET = (
        "reads_secret",
        "The job can read a secret.",
        "Move the secret to a job that a fix does not start, or gate this job on a label.",
    )
    PASSES_SECRETS = (
        "passes_secrets",
        "The job hands secrets to a reusable workflow.",
        "Drop `secrets`, or gate the job on a label.",
    )
    DEFAULT_TOKEN = (
        "default_token",
        "The job sets no permissions, so its token may write.",
        "Give it read-only permissions, such as `contents: read`.",
    )
    WRITE_TOKEN = (
        "write_token",
        "The job's token can write, or can ask for an OIDC token.",
        "Make its permissions read-only, or gate the job on a label.",
    )
    OWN_RUNNER = (
        "own_runner",
        "The job may run on a machine that GitHub does not host.",
        "Name one GitHub runner label, with no expression: a job for each runner, not a matrix.",
    )
    FOREIGN_WORKFLOW = (
        "foreign_workflow",
        "The job calls a workflow of another repository, which picks its own runner.",
        "Copy that workflow into this repository, or gate the job on a label.",
    )
    BROKEN_CALL = (
        "broken_call",
        "The job calls a workflow that is missing, unreadable or calls it back.",
        "Correct the path or the called workflow.",
    )
    SAVES_CACHE = (
        "saves_cache",
        "The job saves a cache that the base branch restores.",
        "Use actions/cache/restore, which saves nothing.",
    )
    SETUP_CACHE = (
        "setup_cache",
        "A setup action saves a cache that the base branch restores.",
        "Turn the action's cache off.",
    )
    UNREAD_ACTION = (
        "unread_action",
        "An action whose code darner does not read may save a cache for the base branch.",
        "Do the work in a `run` step, or gate the job on a label.",
    )
    ACTION_AFTER_DOWNLOAD = (
        "action_after_download",
        "A downloaded artifact may have replaced this action, which may then save a cache.",
        "Use the action before the download.",
    )
    UNTRUSTED_CHECKOUT = (
        "untrusted_checkout",
        "The job checks out code that a pull request may control, which may then save a cache.",
        "Check out the base branch by name or a full commit SHA, or use the pull_request trigger.",
    )


class GateFlaw(Code):
    """Why a condition is not a gate. gates.py has a function of each name."""

    UNREAD_CONDITION = (
        "unread_condition",
        "darner does not read the job's condition.",
        "Write it in ASCII, with nothing around its ${{ }}, and `!(a == b)` for a negated test.",
    )
    INCOMPLETE_GATE = (
        "incomplete_gate",
        "The job's condition looks at labels, but can be true before a person adds one.",
        "Join `github.event.label.name == 'LABEL'` and `github.event.sender.type == 'User'` to "
        "the rest with && alone.",
    )
    RUNS_ON_UNLABELED = (
        "runs_on_unlabeled",
        "Removing the label starts the job too.",
        "Also require `github.event.action == 'labeled'`.",
    )
    ZERO_LABEL = (
        "zero_label",
        "GitHub reads this label as the number 0, which equals a missing label.",
        "Choose another label.",
    )
    OWN_LABEL = ("own_label", "This label is one of darner's own.", "Choose another label.")


class LabelRisk(Code):
    """Why a label may not be a person's approval. label_adders.py has a function of each name."""

    ADDS_LABEL = (
        "adds_label",
        "A workflow adds the gate's label.",
        "Gate on a label that no workflow adds.",
    )
    COMPUTES_LABEL = (
        "computes_label",
        "A step adds a label that darner cannot tell, which may be the gate's.",
        "Name it as a literal, with `gh pr edit --add-label` or `addLabels`, or drop the step.",
    )
    UNCERTAIN_LABELER = (
        "uncertain_labeler",
        "darner cannot tell which labels this labeler adds.",
        "Set `configuration-path` once, to the literal path of a readable file under .github/.",
    )
    CODE_WITH_CREDENTIAL = (
        "code_with_credential",
        "A step that may run anything holds a credential, so it may add the gate's label.",
        "Take the credential from its job, or gate that job on the same label alone.",
    )
    BROKEN_ACTION = (
        "broken_action",
        "A local action that is missing or unreadable may add the gate's label.",
        "Add the action, correct its action.yml, or stop using it.",
    )
    UNREAD_WORKFLOW = (
        "unread_workflow",
        "A workflow that darner does not read may add the gate's label.",
        "Correct or delete it, or gate the job that calls it on the same label alone.",
    )
    LABELER_WITHOUT_WRITE = (
        "labeler_without_write",
        "Someone without write access can add labels.",
        "Give them the read role, or the write role if they may approve fixes.",
    )


@dataclass(frozen=True)
class Reason:
    """`detail` quotes what was found. It comes from the repository, so it is untrusted text."""

    code: Privilege | GateFlaw | LabelRisk
    path: str
    line: int
    detail: str = ""
    site: Site | None = field(default=None, compare=False, repr=False)

    @classmethod
    def at(cls, site: Site, code: Privilege | GateFlaw | LabelRisk, detail: str = "") -> "Reason":
        return cls(code, site.source.path, site.line, " ".join(detail[:200].split()), site)
