"""Check runs and commit statuses."""

from tests.kit.github import views
from tests.kit.github.messages import Answer, Refusal, not_found
from tests.kit.github.rest.routes import REPO, route
from tests.kit.github.state import app_id

STORED_LOGS = "/stored-logs/"


@route("GET", REPO + "/commits/{ref}/check-runs", "checks=read")
def list_check_runs(call):
    runs = [run for run in call.repo.check_runs if run.commit == _commit(call)]
    if call.query.get("filter", "latest") == "latest":
        runs = [*{(run.app, run.suite, run.name): run for run in runs}.values()]
    return call.page(runs[::-1], lambda run: _check_run(call, run), under="check_runs")


@route("GET", REPO + "/commits/{ref}/statuses", "statuses=read")
def list_statuses(call):
    statuses = [each for each in call.repo.statuses if each.commit == _commit(call)]
    return call.page(statuses[::-1], _status)


@route("GET", REPO + "/actions/jobs/{job_id}/logs", "actions=read")
def find_job_log(call):
    job = int(call.arguments["job_id"])
    if not any(run.id == job and run.log for run in call.repo.check_runs):
        raise not_found()
    raise Refusal(302, "Found", {"Location": f"{call.hub.url}{STORED_LOGS}{job}"})


def stored_log(hub, request):
    """GitHub keeps these on another host, which must get no token."""
    assert "Authorization" not in request.headers
    job = int(request.path.removeprefix(STORED_LOGS))
    [log] = (run.log for repo in hub.repos for run in repo.check_runs if run.id == job)
    return Answer(200, log.encode())


def _commit(call):
    """A ref is a hash or the name of a branch."""
    ref = call.arguments["ref"]
    return call.repo.branches.get(ref, ref)


def _check_run(call, run):
    return views.thing(run) | {
        "name": run.name,
        "head_sha": run.commit,
        "status": "completed" if run.conclusion else "in_progress",
        "conclusion": run.conclusion,
        "html_url": f"{call.hub.url}/{call.repo.full_name}/runs/{run.id}",
        "check_suite": {"id": run.suite},
        "app": {"id": app_id(run.app), "slug": run.app, "name": run.app.title()},
    }


def _status(status):
    facts = {"context": status.context, "state": status.state}
    return views.thing(status) | facts | {"creator": views.account(status.creator)}
