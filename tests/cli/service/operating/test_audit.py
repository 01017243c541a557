from tests.kit.instances import make_project


def test_the_log_says_who_changed_what_from_what(terminal):
    make_project(terminal.instance)
    assert terminal("audit").out == "No entries found.\n"
    terminal("settings", "set", "--denied-path", "a", "--denied-path", "b", "--max-files", "3")
    terminal("pause")
    _, line = terminal("audit").out.splitlines()
    assert line.endswith("patch_policy.max_files: 20 → 3; patch_policy.denied_paths: none → a, b")
    newest = terminal("audit", "--all", "--limit", "1")
    assert "instance.pause" in newest.out and "--all --limit 1 --cursor" in newest.err
    [entry] = terminal("audit", "--all", "--action", "settings", "--json").json["data"]
    assert entry["actor_name"] in line and entry["project_name"] == "shop"
    assert terminal("audit", "--all", "--project", "shop").code == 2
