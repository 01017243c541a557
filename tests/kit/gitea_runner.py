"""Plays the runner of Gitea's own workflows, for one job."""

import httpx

from tests.kit.service import eventually

WORKFLOW = {
    ".gitea/workflows/ci.yml": (
        "name: CI\non:\n  push:\n    branches: [main]\n"
        "jobs:\n  build:\n    runs-on: linux\n    steps:\n      - run: npm run build\n"
    )
}
_TIME = "2020-01-01T00:00:00Z"


def fail_job(scene, log):
    service = f"{scene.site.server.direct_url}/api/actions/runner.v1.RunnerService"
    with httpx.Client(base_url=service, timeout=60, trust_env=False) as client:

        def call(method, **body):
            return client.post(method, json=body).raise_for_status().json()

        token = scene.call("POST", "/actions/runners/registration-token")["token"]
        runner = call("Register", name="one", token=token, labels=["linux"])["runner"]
        client.headers.update({"x-runner-uuid": runner["uuid"], "x-runner-token": runner["token"]})
        task = eventually(lambda: call("FetchTask").get("task"))["id"]
        rows = [{"time": _TIME, "content": line} for line in log.splitlines()]
        call("UpdateLog", taskId=task, rows=rows, noMore=True)
        call("UpdateTask", state={"id": task, "result": "RESULT_FAILURE", "stoppedAt": _TIME})
