from tests.kit.instances import make_project
from tests.kit.repos import git, make_repo


def test_a_project_is_made_given_resources_and_keys_and_deleted(terminal):
    printed = terminal("project", "create", "shop").out
    dsn = terminal("project", "show", "--json").json["dsn"]
    assert f'sentry_sdk.init(dsn="{dsn}")' in printed and f'dsn: "{dsn}"' in printed
    assert terminal("project", "create", "shop").code == 1

    terminal("project", "resource", "add", "web", "--type", "frontend", "--root", "apps/web/")
    assert "web       frontend  apps/web" in terminal("project", "show").out
    assert "several resources: shop, web" in terminal("project", "key", "add").err
    added = terminal("project", "key", "add", "--resource", "web", "--browser", "--json").json
    assert f"web       browser  {added['dsn']}" in terminal("project", "key", "list").out
    assert terminal("project", "key", "revoke", dsn).code == 0
    assert terminal("project", "key", "revoke", dsn).code == 4
    terminal("project", "resource", "remove", "web")
    assert terminal("project", "key", "list", "--json").json["data"] == []

    assert terminal("project", "delete", "shop", stdin="y\n").code == 1
    assert terminal("project", "delete", "shop", typed="n\n").code == 1
    assert terminal("project", "delete", "", "--yes").code == 2
    assert "shop" in terminal("project", "list").out
    assert terminal("project", "delete", "shop", typed="yes\n").code == 0
    assert terminal("status").code == 4


def test_a_bad_name_is_refused_in_plain_words(terminal):
    for name in ("a\x1b[31m", "", "\udcff"):
        done = terminal("project", "create", name)
        assert done.code == 1 and done.err.count("\n") == 1 and "\\p{" not in done.err


def test_git_connect_takes_the_checkouts_origin_or_else_its_path(terminal, tmp_path, monkeypatch):
    make_project(terminal.instance)
    checkout, origin = (make_repo(tmp_path / name, {"api/a": ""}) for name in ("mine", "origin"))
    monkeypatch.chdir(checkout / "api")
    assert terminal("git", "connect", "--json").json["repository"]["url"] == str(checkout)
    terminal("enable", "--yes")
    git(checkout, "remote", "add", "origin", "../origin")
    done = terminal("git", "connect", "--root", "api")
    assert str(origin) in done.out and "darner enable" in done.err
    assert terminal("git", "status", "--json").json["repository"]["root_directory"] == "api"
    assert terminal("git", "connect", "..", "--json").json["repository"]["url"] == str(checkout)
    assert terminal("git", "disconnect", "--json").json["repository"] is None


def test_secrets_go_in_and_never_come_back(terminal, tmp_path):
    make_project(terminal.instance)
    (tmp_path / ".env").write_text("MODE=production\nAPI_KEY=sesame-from-a-file\n")
    done = [
        terminal("secrets", "set", "WORDS", stdin="open sesame\n"),
        terminal("secrets", "set", "--env-file", tmp_path / ".env", "--json"),
        terminal("secrets", "set", "SHORT", stdin="sesame"),
        terminal("secrets", "set", "WORDS=open sesame"),
        terminal("secrets", "list"),
        terminal("secrets", "delete", "WORDS"),
        terminal("secrets", "list", "--json"),
    ]
    assert [one.code for one in done] == [0, 0, 1, 2, 0, 0, 0]
    assert "sesame" not in str(done) and "MODE" in done[1].err and "WORDS" in done[4].out
    assert [one["name"] for one in done[-1].json["data"]] == ["API_KEY"]
