import json
import subprocess
from dataclasses import replace

import pytest

from darner.cli.printing.delivery import print_pull_request
from darner.cli.service.client import Refused
from darner.cli.service.work.show import followed
from darner.cli.terminal.page import Page
from darner.projects.configuration import Configuration
from darner.projects.instance import open_instance
from darner.projects.secrets import set_secrets
from darner.records.pulls import Delivery, Target
from darner.records.review import Review, ReviewVerdict, StopCode
from darner.records.run import Result
from darner.records.statuses import Channel
from darner.runs.targets import note_target
from tests.kit import till
from tests.kit.command import DARNER
from tests.kit.handovers import DIAGNOSIS
from tests.kit.instances import NOON, make_issue, make_project, make_run
from tests.kit.linked import change_project
from tests.kit.repos import git, make_repo
from tests.kit.results import change_run, finished_run, make_resource, proven_result
from tests.kit.service import serving
from tests.kit.telling import FINDING, found, tell


@pytest.fixture
def project(terminal):
    return make_project(terminal.instance)


def words(text):
    return " ".join(text.split())


def test_a_finished_run_is_shown_from_its_issue_to_its_fix(terminal, project):
    result = proven_result(diagnosis=replace(DIAGNOSIS, summary="Totals\x1b[2J crash."))
    run_id = finished_run(terminal.instance, project, result, started_by="ada")
    shown = terminal("show", run_id[:8])
    for part in (
        f"Run: {run_id} Status: Completed Resource: service shop Title: {DIAGNOSIS.title}",
        "Issue source: runtime error Source: commit 4f1c2b3 (deployed from a push)",
        "Started: 2027-01-15 12:00 UTC (by ada)",
        "Totals\\x1b[2J crash.",
        f"+ return {till.MENDED}",
        "Proof reproduced",
        "Review passed after 1 round",
        "No pull request forge_required",
        f"darner show {run_id} --diff | git apply",
    ):
        assert part in words(shown.out)
    assert shown.code == 0


def test_a_run_links_its_issue_where_it_came_from(terminal, project):
    issue = make_issue(terminal.instance, project, url="https://sentry.example/issues/7/")
    shown = terminal("show", make_run(terminal.instance, project, issue))
    assert "Issue link: https://sentry.example/issues/7/" in words(shown.out)


def test_each_ending_says_what_happened_and_what_to_do(terminal, project):
    unreviewed = proven_result(review=Review(ReviewVerdict.ERROR, 0, StopCode.TOO_FEW_REVIEWERS))
    untested = replace(proven_result().fix, no_test="not_observable", why_no_test="It only logs.")
    unskipped = {"pull_request_skipped": None}
    no_source = {"pull_request_skipped": "source_unavailable", "source_reason": "no_commit"}
    for result, columns, part in [
        (None, {"status": "queued", **unskipped}, "No fix yet"),
        (None, {"status": "queued", "failure_code": "feature_paused"}, "Next: Run `darner resume`"),
        (Result(), {"status": "failed", "failure_code": "timed_out"}, "No fix timed_out"),
        (Result(), no_source, "Next: Run `darner deploy report`"),
        (Result(), unskipped, "no reason was recorded"),
        (proven_result(fix=None), {}, "Plan 1. Default the quantity to 1 Files: till/cart.py"),
        (proven_result(fix=untested), {}, "No test not_observable It only logs."),
        (unreviewed, {}, "error: no reviewer could run Stopped: A pass takes two"),
    ]:
        run_id = finished_run(terminal.instance, project, result, **columns)
        assert part in words(terminal("show", run_id).out)


def test_the_diff_is_given_only_when_it_is_the_whole_fix(terminal, project, tmp_path):
    run_id, repo = finished_run(terminal.instance, project), make_repo(tmp_path / "r", till.FILES)
    (tmp_path / "fix.diff").write_text(terminal("show", run_id, "--diff").out)
    git(repo, "apply", tmp_path / "fix.diff")
    assert {path: (repo / path).read_text() for path in till.GOOD_PATCH} == till.GOOD_PATCH
    set_secrets(terminal.instance, project.id, {"KEY": "test_no_quantity"})
    for refused_id, cause in ((run_id, "withheld"), (make_run(terminal.instance, project), "yet")):
        refused = terminal("show", refused_id, "--diff")
        assert (refused.code, refused.out, cause in refused.err) == (1, "", True)


def test_runs_are_listed_and_narrowed_by_status_and_resource(terminal, project):
    assert terminal("list").out == "No runs found.\n"
    pay = make_resource(terminal.instance, project, "pay")
    older = finished_run(terminal.instance, project, created_at=NOON - 60)
    newer = make_run(terminal.instance, project, status="fixing", resource_id=pay)
    assert [words(line) for line in terminal("list").out.splitlines()[1:]] == [
        f"{newer[:8]} Running: writing the fix pay - - 2027-01-15 12:00",
        f"{older[:8]} Completed shop {DIAGNOSIS.title} - 2027-01-15 11:59",
    ]
    for flags in (("--status", "fixing"), ("--resource", "pay"), ("--resource", pay)):
        assert [run["id"] for run in terminal("list", "--json", *flags).json["data"]] == [newer]
    assert "darner list --limit 1 --cursor " in terminal("list", "--limit", 1).err
    assert (terminal("list", "--resource", "none").code, terminal("show", pay).code) == (4, 4)


def test_stats_and_resources_are_tables(terminal, project):
    make_resource(terminal.instance, project, "idle")
    for opened in (NOON, None, None):
        finished_run(terminal.instance, project, pull_request_opened_at=opened)
    days = [line.split()[:3] for line in terminal("stats", "--days", 2).out.splitlines()[1:]]
    assert days == [["2027-01-14", "0", "0"], ["2027-01-15", "3", "1"], ["Total", "3", "1"]]
    idle, shop = map(words, terminal("resources").out.splitlines()[1:])
    assert idle == "service idle never 0 0"
    assert shop.startswith("service shop 2027-01-15 12:00 3 1 issue rate jumped: 3 issues")
    assert terminal("stats", "--days", 91).code == 2


def test_following_tells_each_change_once_and_stops_at_a_refusal():
    def at(status, activity=None):
        return {"status": status, "progress": {"step": 1}, "activity": activity, "failure": None}

    away = Refused("away", "", 503)
    answers = [at("queued"), at("fixing", "a"), away, away, at("fixing", "a"), at("fixing", "b")]
    told = []

    def read():
        answer = answers.pop(0) if answers else Refused("revoked", "", 401)
        if isinstance(answer, Refused):
            raise answer
        return answer

    with pytest.raises(Refused, match="revoked"):
        followed(at("queued"), read, told.append, sleep=lambda _: None)
    waiting = "Waiting for the server to come back"
    assert told == ["Queued", "Running: writing the fix", "a", waiting, "b"]


def test_following_outlasts_a_killed_server_and_prints_only_the_final_run(tmp_path, cache):
    instance = open_instance(Configuration(home=tmp_path / "home", cache=cache))
    run_id = make_run(instance, make_project(instance, enabled=True), not_before=2 * NOON)
    with serving(tmp_path / "home") as service:
        command = [DARNER, "show", run_id, "--follow", "--json"]
        piped = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, env={"DARNER_HOME": str(service.home)}, **piped) as show:
            try:
                assert show.stderr.readline()
                service.kill()
                assert any("come back" in line for line in show.stderr)
                change_run(instance, run_id, status="cancelled", failure_code="cancelled")
                service.start()
                out, _ = show.communicate(timeout=60)
            finally:
                show.kill()
    instance.database.close()
    assert (show.returncode, json.loads(out)["status"]) == (0, "cancelled")


def test_a_reviews_fix_shows_its_finding_and_its_commit(terminal, project):
    change_project(terminal.instance, project, settings={"enabled": True})
    finding = replace(FINDING, explanation="It is\x1b[2J optional.")
    target = Target(7, "feature", "a" * 40, Delivery.COMMIT)
    recorded, run_id = tell(
        terminal.instance, project, found(Channel.REVIEW, finding=finding, target=target)
    )
    change_run(terminal.instance, run_id, status="completed")
    with terminal.instance.database.write() as connection:
        note_target(connection, run_id, commit="b" * 40)
    run, issue = terminal("show", run_id).out, terminal("issues", "show", recorded.issue_id).out
    told = f"major: till/cart.py:2: {FINDING.title} (missing-key) It is\\x1b[2J optional."
    for part in (told, "Delivery: one commit on #7 (feature)", "Committed bbbbbbbbbbbb on feature"):
        assert part in words(run)
    assert told in words(issue) and "Severity: major Source: review finding" in words(issue)
    assert "No call to a model" in terminal("show", run_id, "--transcript").out


def test_a_draft_says_why_it_is_one(capsys):
    pull = {"number": 4, "url": "", "state": "open", "ci": "awaited", "notes": []}
    pull |= {"draft": True, "opened_at": None, "merged_at": None}
    run = {"autonomy": "open_pr", "merge": {"message": None, "hold_reasons": []}}
    for why, said in (("review_unresolved", "did not pass darner's review"), ("newer", "newer")):
        draft = {"pull_request": pull | {"draft_reason": why}, "ungated_workflows": None}
        print_pull_request(Page(), run | draft)
        assert said in capsys.readouterr().out
