"""The statuses on a commit. Gitea has no check runs: its own workflows report statuses too."""

from urllib.parse import urljoin

from darner.forges.gitea import shapes
from darner.forges.gitea.api import PAGE_SIZE, Api, segment
from darner.records.checks import ACTIONS, Check, Checks, CheckState

_MAX_PAGES = 20
_STATES = {
    "pending": CheckState.PENDING,
    "success": CheckState.PASSED,
    "failure": CheckState.FAILED,
    "error": CheckState.FAILED,
    "skipped": CheckState.SKIPPED,
}
# Some versions of Gitea and Forgejo call a skipped job a success, and a cancelled one a warning.
_JOB_ENDINGS = {"Has been skipped": CheckState.SKIPPED, "Has been cancelled": CheckState.CANCELLED}


def read_checks(api: Api, commit: str) -> Checks:
    path, found = f"commits/{segment(commit)}/status", list[Check]()
    for page in range(1, _MAX_PAGES + 1):
        statuses = api.get(path, shapes.CombinedStatus, limit=PAGE_SIZE, page=page).statuses
        if not statuses:
            return Checks(tuple(found))
        found += (_check(api, status) for status in statuses)
    return Checks(tuple(found), whole=False)


def _check(api: Api, status: shapes.Status) -> Check:
    reporter, state = _reporter(api, status), _STATES.get(status.status, CheckState.NEUTRAL)
    if reporter == ACTIONS and state is not CheckState.FAILED:
        state = _JOB_ENDINGS.get(status.description, state)
    link = status.target_url
    url = urljoin(api.url, link) if link.startswith("/") and not link.startswith("//") else link
    return Check(status.context, reporter, state, url, status.description)


def _reporter(api: Api, status: shapes.Status) -> str:
    """A workflow's status has no account behind it, and links to its run by a bare path."""
    if status.creator and status.creator.id > 0:
        login = status.creator.login
        return f"@{login}" if login == ACTIONS else login
    link = status.target_url.casefold()
    is_run = link.startswith("/") and f"/{api.full_name.casefold()}/actions/runs/" in link
    return ACTIONS if is_run else ""
