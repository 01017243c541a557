"""The log of a workflow's job. Its status links to its page, and only a listing gives its id."""

from msgspec import Struct

from darner.forges.gitea.api import PAGE_SIZE, Api
from darner.records.checks import ACTIONS, Check


class _Run(Struct):
    id: int
    html_url: str


class _Runs(Struct):
    workflow_runs: list[_Run] | None = None


class _Jobs(Struct):
    jobs: list[_Run] | None = None


def read_job_log(api: Api, commit: str, check: Check) -> bytes | None:
    """Gitea 1.25 lists runs only to the repository's owners."""
    if check.reporter != ACTIONS:
        return None
    page = _place(check.url)
    runs = api.get("actions/runs", _Runs, head_sha=commit, limit=PAGE_SIZE).workflow_runs or []
    for run in (run for run in runs if page.startswith(f"{_place(run.html_url)}/")):
        for job in api.get(f"actions/runs/{run.id}/jobs", _Jobs, limit=PAGE_SIZE).jobs or []:
            if _place(job.html_url) == page:
                return api.download(f"actions/jobs/{job.id}/logs")
    return None


def _place(url: str) -> str:
    """Without the host, which Gitea may know by another name."""
    return url.rpartition("/actions/runs/")[2]
