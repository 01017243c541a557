import json

import httpx

from tests.kit.instances import make_project


def test_a_member_signs_in_by_a_link_that_a_browser_has_opened_and_out_again(terminal, tmp_path):
    make_project(terminal.instance)
    laptop = {"DARNER_HOME": tmp_path / "laptop"}
    link = terminal("member", "add", "ana", "--role", "maintainer", "--json").json["link"]["url"]
    page = httpx.get(link, trust_env=False)
    assert link in page.text and page.headers["Cache-Control"] == "no-store"
    assert "<b>" not in httpx.get(f"{link}<b>", trust_env=False).text
    assert terminal("login", link[:30], env=laptop).code == 2

    assert "shop (maintainer)" in terminal("login", link, env=laptop).out
    file = tmp_path / "laptop" / "login.json"
    assert file.stat().st_mode & 0o777 == 0o600
    assert terminal("login", link, env=laptop).code == 5
    assert terminal("whoami", "--json", env=laptop).json["name"] == "ana"
    assert terminal("member", "add", "bo", env=laptop).code == 5

    token = json.loads(file.read_text())["token"]
    assert terminal("logout", "--json", env=laptop).json["revoked"] and not file.exists()
    assert terminal("whoami", env={"DARNER_TOKEN": token}).code == 5

    again = terminal("member", "link", "ana", "--json").json["url"]
    assert terminal("login", again, env=laptop).code == 0
    assert "ana    maintainer" in terminal("member", "list").out
    terminal("member", "remove", "ana")
    assert terminal("status", env=laptop).code == 5
    assert terminal("logout", env=laptop).code == 0


def test_a_token_is_printed_once_signs_in_and_is_revoked(terminal, tmp_path):
    make_project(terminal.instance)
    url, ci = terminal.instance.url, {"DARNER_HOME": tmp_path / "ci"}
    made = terminal("token", "create", "ci", "--project", "shop", "--read-only", "--days", "never")
    assert terminal("login", "--url", url, stdin="wrong", env=ci).code == 5
    assert not (tmp_path / "ci").exists()
    signed_in = terminal("login", "--url", url, stdin=made.out, env=ci).out
    assert "project shop, read-only" in signed_in and "never" in signed_in
    assert "maintainer" not in signed_in
    assert not terminal("logout", "--json", env=ci).json["revoked"]

    as_ci = {"DARNER_TOKEN": made.out}
    assert [one["name"] for one in terminal("token", "list", "--json", env=as_ci).json["data"]] == [
        "ci"
    ]
    assert made.out.strip() not in terminal("token", "list").out
    assert terminal("token", "revoke", "ci").code == 0
    assert terminal("status", env=as_ci).code == 5
    assert terminal("token", "create", "--json").json["expires_at"] == "2027-04-15T12:00:00Z"


def test_revoking_says_what_else_it_ends_and_signing_out_ends_nothing_else(terminal, tmp_path):
    make_project(terminal.instance)
    laptop = {"DARNER_HOME": tmp_path / "laptop"}
    link = terminal("member", "add", "ana", "--role", "owner", "--json").json["link"]["url"]
    terminal("login", link, env=laptop)
    made = terminal("token", "create", "deploys", "--project", "shop", env=laptop)
    terminal("logout", env=laptop)
    assert terminal("status", env={"DARNER_TOKEN": made.out}).code == 0
    assert "deploys" in terminal("member", "remove", "ana").out
    assert terminal("status", env={"DARNER_TOKEN": made.out}).code == 5
