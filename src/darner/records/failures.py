"""Why a run failed, was cancelled or waits."""

from darner.records.codes import Code


class FailureCode(Code):
    NO_DIAGNOSIS = (
        "no_diagnosis",
        "The model gave no usable diagnosis.",
        "Use a stronger model, one that can call tools.",
    )
    BUDGET_EXHAUSTED = (
        "budget_exhausted",
        "The run reached its limit on cost, tokens or steps.",
        "Raise the limit and run again.",
    )
    TIMED_OUT = (
        "timed_out",
        "The run reached its time limit.",
        "Use a faster model or test command, or raise `darner fix --max-minutes`"
        " or a server's `darner budget set --run-minutes`.",
    )
    ATTEMPTS_EXHAUSTED = (
        "attempts_exhausted",
        "No attempt at a fix held up.",
        "Start from the diagnosis and the failing test, or try a stronger model.",
    )
    MODEL_UNAVAILABLE = (
        "model_unavailable",
        "The model could not be reached, or stayed rate limited.",
        "Check the provider's status and the address, then run again.",
    )
    MODEL_REFUSED = (
        "model_refused",
        "The model declined to work on this error.",
        "Try another model.",
    )
    MODEL_REQUEST_REJECTED = (
        "model_request_rejected",
        "The provider rejected the request.",
        "Check the key, the model's name and the size of its context.",
    )
    INTERNAL_ERROR = (
        "internal_error",
        "darner hit a fault of its own.",
        "Run again with DARNER_DEBUG=1 and report the trace.",
    )
    DARNER_DISABLED = (
        "darner_disabled",
        "darner is off for the project.",
        "Turn it on with `darner enable`.",
    )
    CODE_QUALITY_DISABLED = (
        "code_quality_disabled",
        "Code Quality is off for the project.",
        "Turn it on with `darner settings set --code-quality true`.",
    )
    SECURITY_FINDING = (
        "security_finding",
        "The finding has security impact, and a fix would disclose it on a repository that "
        "is not known to be private.",
        "Read the finding on the issue, and fix it yourself.",
    )
    CANCELLED = ("cancelled", "A person cancelled the run.", "Start a new one if it is wanted.")
    ISSUE_CLOSED = (
        "issue_closed",
        "The issue was resolved, ignored or merged into another before the run began.",
        "Start a run yourself if it is still wanted.",
    )
    ISSUE_NOT_FOUND = (
        "issue_not_found",
        "The issue, or every stored event of it, no longer exists.",
        "Start a run when it is seen again.",
    )
    CONFIGURATION_INVALID = (
        "configuration_invalid",
        "The repository's darner.toml cannot be used.",
        "Correct it, check it with `darner doctor`, then start a new run.",
    )
    # Why a request on a forge's issue is not eligible.
    BOT_REQUEST = ("bot_request", "A bot cannot ask for a fix.", "Ask from a person's account.")
    REQUEST_EDITED = (
        "request_edited",
        "The comment that asks was edited, so its words may not be its author's.",
        "Ask again in a new comment.",
    )
    WRITE_ACCESS_REQUIRED = (
        "write_access_required",
        "The forge does not show write access for the person who asked.",
        "Have a maintainer ask. If they are one, see `darner status` for a missing permission.",
    )
    COMMAND_OFF = (
        "command_off",
        "The project does not take `@darner fix`.",
        "Add a trigger label, or run `darner settings set --fix-command true`.",
    )
    ISSUE_NOT_OPEN = ("issue_not_open", "The issue is closed.", "Reopen it, then ask again.")
    FIX_IN_PROGRESS = (
        "fix_in_progress",
        "A fix for the issue is under way, or waits for approval.",
        "Follow that run, or cancel it and ask again.",
    )
    FIX_OPEN = (
        "fix_open",
        "darner already has a pull request open for the issue.",
        "Ask for changes there, or close it and ask again.",
    )
    ISSUE_LIMIT = (
        "issue_limit",
        "The issue has had all the fixes that it may have in 24 hours.",
        "Ask again later, or raise the limit with `darner settings set --fixes-per-issue`.",
    )
    REPOSITORY_LIMIT = (
        "repository_limit",
        "The repository has had all the requested fixes that it may have in 24 hours.",
        "Ask again later, or raise the limit with `darner settings set --fixes-per-day`.",
    )
    NO_MODEL = (
        "no_model",
        "The server has no model.",
        "Give `darner serve` a provider's key or DARNER_MODEL_URL, then ask again.",
    )
    NO_SANDBOX = (
        "no_sandbox",
        "No sandbox runner is available, nor any other sandbox, to prove a fix in.",
        "Mend what `darner status` says of the sandbox, then ask again.",
    )
    NO_BUDGET = (
        "no_budget",
        "Too little of the day's budget is left for a run.",
        "Ask again on the next UTC day, or raise the budget with `darner budget`.",
    )
    TEXT_UNKNOWN = (
        "text_unknown",
        "The issue may have been edited since the request, and its earlier text is unknown.",
        "Read the issue as it stands, then ask again.",
    )
    RUN_REFUSED = (
        "run_refused",
        "The project starts no run on the issue for now.",
        "Clear what stands in the way, then ask again.",
    )
    TOO_UNCLEAR = (
        "too_unclear",
        "The issue is too unclear to fix.",
        "Add what happens, what should happen and how to see it, then ask again.",
    )
    # A queued run waits under each of these.
    REPOSITORY_UNAVAILABLE = (
        "repository_unavailable",
        "The run waits for the repository's server to answer.",
        "It tries again by itself.",
    )
    FEATURE_UNAVAILABLE = (
        "feature_unavailable",
        "The run waits for a model.",
        "Give `darner serve` a provider's key, or DARNER_MODEL_URL.",
    )
    RUNNER_UNAVAILABLE = (
        "runner_unavailable",
        "No sandbox runner is available, so the run waits.",
        "Start one with `darner runner`. `darner runners list` shows them.",
    )
    FEATURE_PAUSED = (
        "feature_paused",
        "The run waits while darner is paused.",
        "Run `darner resume`.",
    )
    PULL_REQUEST_LIMIT = (
        "pull_request_limit",
        "The run waits, since the project has as many fixes open or awaiting approval as it may.",
        "Merge, close or reject one, or raise the limit with `darner settings set`.",
    )
    SPEND_LIMIT = (
        "spend_limit",
        "The run waits, since it could pass the day's budget.",
        "Wait for the next UTC day, or raise `darner budget` or Code Quality's daily limit.",
    )


class RunFailure(Exception):
    """Ends a run with a failure code. `detail` is one sentence on this occurrence.

    `turned_away` says that the provider did no work for the call, and so bills none.
    """

    def __init__(self, code: FailureCode, detail: str = "", *, turned_away: bool = False) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail
        self.turned_away = turned_away or code is FailureCode.MODEL_REQUEST_REJECTED


class ContextOverflow(RunFailure):
    """The conversation no longer fits the model."""
