from uuid import uuid4

import pytest

from darner.projects.forge.accounts import add_account
from tests.kit.forges import new_scene, scene  # noqa: F401
from tests.kit.instances import make_issue, make_project, personal_token, project_token
from tests.kit.linked import url_of


def test_enable_says_where_data_goes_and_what_it_costs_and_then_asks(terminal, monkeypatch):
    monkeypatch.setenv("DARNER_MODEL_URL", "http://127.0.0.1:9/v1")
    shop = make_project(terminal.instance)
    make_issue(terminal.instance, shop), make_issue(terminal.instance, shop)
    for refused in (terminal("enable", stdin="y\n"), terminal("enable", typed="\n")):
        assert refused.code == 1 and not refused.out
    assert "`darner git connect` and then `darner enable`" in terminal("status").out

    done = terminal("enable", "--yes", "--json")
    assert "127.0.0.1:9" in done.err and "2 runs now, for at most 500,000 tokens" in done.err
    assert done.json["enabled"] and len(done.json["started_runs"]) == 2
    status = terminal("status", "--json").json
    assert (status["available"], status["merge_available"]) == (True, False)
    assert status["repository_state"] == "not_connected"
    assert status["fix_blocker"]["message"] in terminal("status").out

    assert not terminal("disable", "--json").json["enabled"]
    assert {run["status"] for run in terminal("list", "--json").json["data"]} == {"cancelled"}


def test_a_token_that_never_expires_turns_darner_on_and_starts_nothing(terminal):
    make_issue(terminal.instance, make_project(terminal.instance))
    script = {"DARNER_TOKEN": personal_token(terminal.instance, expires=False)}
    done = terminal("enable", "--json", typed="y\n", env=script)
    assert "no run now" in done.err and "No model is configured" in done.err
    assert done.json["enabled"] and done.json["started_runs"] == []


def test_a_projects_token_reads_and_is_refused_before_any_question(terminal):
    ci = {"DARNER_TOKEN": project_token(terminal.instance, make_project(terminal.instance))}
    assert "Your credential reads the settings" in terminal("status", env=ci).out
    start = f"runs start {uuid4()}"
    for command in ("enable", "disable", "settings set --allow-ungated-workflows true", start):
        done = terminal(*command.split(), typed="y\n", env=ci)
        assert done.code == 5 and done.err.count("\n") == 1 and "DARNER_TOKEN" in done.err


def test_each_flag_changes_its_setting_and_no_other(terminal):
    make_project(terminal.instance), make_project(terminal.instance, "bank")

    def change(flags):
        return terminal("settings", "--project", "shop", "--json", "set", *flags.split())

    change("--autonomy diagnose_only --human-review-path db/** --human-review-path infra/**")
    change("--environment live --max-files 3 --max-lines 90 --allowed-path src --denied-path x")
    saved = change("--allow-lock-files true --sandbox-network false --sandbox-host Index.test").json
    assert (saved["autonomy"], saved["environments"]) == ("diagnose_only", ["live"])
    assert saved["sandbox"] == {"network": False, "hosts": ["index.test"]}
    assert list(saved["patch_policy"].values()) == [3, 90, ["src"], ["x"], True]
    assert "db/**, infra/**" in terminal("settings", "--project", "shop").out
    clear = "--clear-human-review-paths --clear-allowed-paths --clear-denied-paths"
    saved = change(f"{clear} --clear-sandbox-hosts").json
    assert saved["merge_policy"]["human_review_paths"] == saved["sandbox"]["hosts"] == []
    assert list(saved["patch_policy"].values()) == [3, 90, [], [], True]
    for wrong in ("", "--autonomy all", f"{clear} --human-review-path db"):
        assert change(wrong).code == 2


@pytest.mark.parametrize("new_scene", ["github"], indirect=True)
def test_what_is_risky_is_warned_of_and_asked_about(terminal, scene):  # noqa: F811
    make_project(terminal.instance)
    ungated = ("settings", "set", "--json", "--allow-ungated-workflows")
    merge = ("settings", "set", "--json", "--autonomy", "merge")
    unavailable = terminal(*merge, typed="y\n")
    assert unavailable.code == 1 and unavailable.err.count("\n") == 1
    assert terminal(*ungated, "true", "--yes").code == 5

    add_account(terminal.instance, scene.connection)
    terminal("git", "connect", url_of(scene))
    terminal("forge", "login", "owner", "owner")
    assert terminal(*ungated, "true").code == terminal(*merge).code == 1
    unchanged = terminal("settings", "--json").json
    assert unchanged["updated_at"] is None and isinstance(unchanged["repository"]["repo_id"], int)
    assert unchanged["repository"]["repo_installation_id"] == scene.installation.id
    allowed, merging = terminal(*ungated, "true", "--yes"), terminal(*merge, typed="y\n")
    assert allowed.json["allow_ungated_workflows"] and "secrets" in allowed.err
    assert merging.json["autonomy"] == "merge" and "secrets" in merging.err
    undone = terminal(*ungated, "false")
    assert not undone.json["allow_ungated_workflows"] and not undone.err

    assert "requires no check" in merging.err and "No trusted deployment" in terminal("status").out
    terminal("enable", "--yes")
    assert "Merging: available" in " ".join(terminal("status").out.split())
    terminal("pause")
    for command in ("status", "settings"):
        assert "Merging: paused;" in " ".join(terminal(command).out.split())


def test_merge_windows_and_a_freeze_are_set_in_words(terminal):
    make_project(terminal.instance)
    window = ("settings", "set", "--merge-window")
    saved = terminal(*window, "Sat-Mon,wed 22-2", "--merge-time-zone", "Europe/Berlin")
    assert "sat,sun,mon,wed 22-2 (Europe/Berlin)" in saved.out
    assert [terminal(*window, wrong).code for wrong in ("weekdays", "mon 9-25")] == [2, 1]
    assert "any time" in terminal("settings", "set", "--clear-merge-windows").out
    assert terminal("freeze").code == 0 and "until `darner unfreeze`" in terminal("status").out
    assert "frozen until 2999-01-02 00:00 UTC" in terminal("freeze", "--until", "2999-01-02").out
    assert terminal("freeze", "--until", "2001-01-02").code == 2
    assert "not frozen" in terminal("unfreeze").out


def test_the_pause_switch_and_the_budget_show_where_they_matter(terminal):
    make_project(terminal.instance)
    assert terminal("pause").code == 0 and "darner resume" in terminal("status").out
    terminal("budget", "set", "--day", "50", "--run", "1.5")
    assert "$1.50    $50.00     $0.00" in terminal("budget").out
    assert terminal("budget", "set", "--day", "nan").code == 1
    resumed = terminal("resume", "--json").json
    assert (resumed["paused"], resumed["daily_cost_usd"]) == (False, 50)


def test_the_flags_of_scans_and_reviews_change_their_settings(terminal):
    make_project(terminal.instance)
    scans = "--min-severity major --findings-per-month 7 --code-quality-pull-requests 2"
    reviews = "--code-quality-daily-cost 1.5 --review-command false --reviews-per-day 4"
    saved = terminal("settings", "set", "--json", *f"{scans} {reviews}".split()).json
    assert [*saved["code_quality"].values()] == [False, "major", 7, 2, 1.5]
    assert saved["reviews"] == {"allow_command": False, "daily_per_repository": 4}
    for flag, lack in (("--code-quality", "a repository"), ("--review-fixes", "sign-off")):
        refused = terminal("settings", "set", flag, "true", typed="y\n")
        assert refused.code == 1 and lack in refused.err and "[y/N]" not in refused.err
    assert (
        "someone's pull request" in terminal("settings", "set", "--review-fix-commits", "true").err
    )
