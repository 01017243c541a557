"""`darner sentry` against a real `darner serve`, and a fake Sentry."""

import re
import time

from darner.sources.sentry.polling import poll_sentry
from tests.kit.instances import make_project
from tests.kit.sentry import TOKEN, fake_sentry
from tests.kit.service import eventually, serving


def test_an_issue_that_recurs_on_sentry_becomes_a_run(tmp_path):
    with fake_sentry(time.time) as there, serving(tmp_path / "home") as service:
        project = {
            "project_id": service.http.post("/v1/projects", json={"name": "shop"}).json()["id"]
        }
        change = {"enabled": True, "autonomy": "diagnose_only"}
        service.http.patch("/v1/settings", json=project | change).raise_for_status()
        there.occur(1, times=9, ago=3600)
        there.occur(2, ago=3600)
        # Once the connection is saved, and before its first poll reads the list.
        there.fail(
            "is%3Aunresolved", lambda: len(there.calls("unresolved")) > 1 and there.occur(2), 2
        )

        assert "Set SENTRY_AUTH_TOKEN" in service.darner("sentry", "connect", there.page).err
        connected = service.darner("sentry", "connect", there.page, stdin=f"\ufeff{TOKEN}\r\n")
        assert f"Connected acme/shop on Sentry at {there.url}" in connected.out

        def listed(path):
            return service.http.get(path, params=project).json()["data"]

        eventually(lambda: listed("/v1/runs") and listed("/v1/sentry-connections")[0]["polled_at"])
        started = {issue["event_count"]: issue["run_count"] for issue in listed("/v1/issues")}
        assert started == {9: 0, 2: 1}
        status = service.darner("sentry", "status").out
        assert "Issues     2\n" in status
        gone = service.darner("sentry", "disconnect", "acme/shop", "--json").json
        assert (gone["sentry_project"], listed("/v1/sentry-connections")) == ("shop", [])
        assert TOKEN not in connected.out + status + service.log


def test_status_says_when_sentry_can_no_longer_be_read(terminal):
    instance = terminal.instance
    make_project(instance)
    assert "Sentry" not in terminal("status").out
    with fake_sentry(instance.now) as there:
        terminal("sentry", "connect", there.page, stdin=TOKEN)
        assert re.search("Sentry: +acme/shop", terminal("status").out)
        there.token = "another"
        for poll in poll_sentry(instance):
            poll.join()
    status = terminal("status").out
    assert re.search("Sentry: +failing", status) and "with a new token" in status
