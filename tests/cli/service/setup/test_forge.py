import re

import pytest

from darner.forges.connections import GitHubApp
from tests.kit.forges import new_scene, scene  # noqa: F401
from tests.kit.linked import url_of
from tests.kit.service import eventually, serving


def add_account(service, connection, folder):
    """As saved on Windows: with a byte-order mark and CRLF."""
    if not isinstance(connection, GitHubApp):
        stdin = f"\ufeff{connection.token}\r\n"
        return service.darner("forge", "add", "gitea", connection.url, stdin=stdin)
    (key := folder / "app.pem").write_text(connection.private_key, "utf-8-sig", newline="\r\n")
    app = "--app-id", connection.app_id, "--key", key
    return service.darner("forge", "add", "github", connection.url, *app)


def send_webhooks(scene, url, secret):  # noqa: F811
    if isinstance(scene.connection, GitHubApp):
        return scene.send_webhooks(url, secret)
    config = {"url": url, "content_type": "json", "secret": secret}
    return scene.call("POST", "/hooks", type="gitea", active=True, events=["issues"], config=config)


def test_a_forges_own_webhook_brings_a_request_to_the_server_at_once(tmp_path, scene):  # noqa: F811
    with serving(tmp_path / "home") as service:
        project = {
            "project_id": service.http.post("/v1/projects", json={"name": "shop"}).json()["id"]
        }
        added = add_account(service, scene.connection, tmp_path)
        assert f"Added {scene.darner} on" in added.out, added.err
        send_webhooks(scene, *re.findall(r"(?:URL|Secret) +(\S+)", added.out)[:2])
        service.http.put("/v1/git-connection", json={**project, "url": url_of(scene)})
        service.http.patch("/v1/settings", json={**project, "enabled": True})

        def runs_after_a_request():
            scene.comment(scene.open_issue("Totals are wrong"), "@darner fix")
            scene.tick()
            return service.http.get("/v1/runs", params=project).json()["data"]

        # The next poll by the clock is 30 s away.
        run = eventually(runs_after_a_request, seconds=20)[0]
        assert (run["trigger"], run["failure"]["code"]) == ("command", "no_model")


@pytest.mark.parametrize("new_scene", ["github"], indirect=True)
def test_a_project_is_led_from_no_forge_to_a_request_and_back(tmp_path, scene):  # noqa: F811
    with serving(tmp_path / "home") as service:
        darner, token = service.darner, scene.token_of().token
        project = {
            "project_id": service.http.post("/v1/projects", json={"name": "shop"}).json()["id"]
        }
        link = {**project, "url": url_of(scene), "token": token}
        service.http.put("/v1/git-connection", json=link).raise_for_status()
        service.http.patch("/v1/settings", json={**project, "enabled": True})
        assert darner("status").out.count("`darner forge add`") == 1
        command = add_account(service, scene.connection, tmp_path).out.splitlines()[-1].split()
        assert darner(*command[1:]).code == 0
        assert darner("forge", "login", "owner", "ada").code == 0
        assert re.search("Projects +shop\n +People +owner is ada", darner("forge", "list").out)
        saved = darner("settings", "set", "--fixes-per-day", 0, "--trigger-label", "mend", "--json")
        assert saved.json["fix_requests"]["trigger_labels"] == ["mend"]
        refused = darner("runs", "start", f"#{scene.open_issue('Totals are wrong')}")
        assert (refused.code, "--fixes-per-day" in refused.err) == (1, True)
        assert "shop now has no forge" in darner("forge", "remove", scene.darner).out
