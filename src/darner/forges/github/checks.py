"""A commit's check runs and statuses, which GitHub keeps apart."""

from msgspec import Struct

from darner.forges.github import shapes
from darner.forges.github.api import Api, TooMany
from darner.forges.github.transport import segment
from darner.forges.interface import PermissionMissing
from darner.records.checks import ACTIONS, Check, Checks, CheckState

_STATES = {
    # The second has not passed, and waits for a person.
    **dict.fromkeys(("pending", "action_required"), CheckState.PENDING),
    "success": CheckState.PASSED,
    **dict.fromkeys(("failure", "error", "timed_out", "startup_failure"), CheckState.FAILED),
    "cancelled": CheckState.CANCELLED,
    "skipped": CheckState.SKIPPED,
}
# Nothing else may pass for the forge's own workflows.
_REPORTERS = {"github-actions[bot]": ACTIONS, ACTIONS: f"@{ACTIONS}"}


class _App(Struct):
    id: int
    slug: str = ""


class _Output(Struct):
    title: str | None
    summary: str | None


class _Run(Struct):
    id: int
    name: str
    status: str
    conclusion: str | None
    html_url: str | None
    app: _App | None
    output: _Output


class _Runs(Struct):
    total_count: int
    check_runs: list[_Run]


class _Status(Struct):
    context: str
    state: str
    creator: shapes.User | None
    target_url: str | None
    description: str | None


def read_checks(api: Api, commit: str) -> Checks:
    """A fine-grained token can't read check runs, and still gets the statuses."""
    found: list[Check] = []
    whole = True
    for read in (_check_runs, _statuses):
        try:
            part = read(api, f"/commits/{segment(commit)}")
        except (PermissionMissing, TooMany):
            part = Checks((), whole=False)
        found += part.found
        whole &= part.whole
    return Checks(tuple(found), whole)


def _check_runs(api: Api, commit_path: str) -> Checks:
    """GitHub drops what a re-run replaced. Two workflows' jobs can share a name, so both stay."""
    pages = [page.read(_Runs) for page in api.pages(f"{commit_path}/check-runs", filter="latest")]
    runs = {run.id: run for page in pages for run in page.check_runs}
    whole = all(page.total_count == len(runs) for page in pages)
    return Checks(tuple(map(_run_as_check, runs.values())), whole)


def _run_as_check(run: _Run) -> Check:
    outcome = (run.conclusion or "") if run.status == "completed" else "pending"
    bot = f"{run.app.slug}[bot]" if run.app and run.app.slug else ""
    summary = "\n".join(filter(None, (run.output.title, run.output.summary)))
    state = _STATES.get(outcome, CheckState.NEUTRAL)
    app_id = run.app.id if run.app else None
    return Check(run.name, _REPORTERS.get(bot, bot), state, run.html_url or "", summary, app_id)


def _statuses(api: Api, commit_path: str) -> Checks:
    """The combined status would not say who reported each, so this reads the history."""
    newest_first = api.every(f"{commit_path}/statuses", _Status)
    latest = {status.context.lower(): status for status in reversed(newest_first)}
    return Checks(tuple(map(_status_as_check, latest.values())))


def _status_as_check(status: _Status) -> Check:
    login = status.creator.login if status.creator else ""
    state = _STATES.get(status.state, CheckState.NEUTRAL)
    link, summary = status.target_url or "", status.description or ""
    return Check(status.context, _REPORTERS.get(login, login), state, link, summary)
