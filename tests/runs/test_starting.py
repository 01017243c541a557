from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from sqlalchemy import select

from darner.issues.deploys.releases import check_releases
from darner.issues.state import set_status
from darner.records.statuses import IssueStatus
from darner.records.times import DAY, HOUR, MINUTE
from darner.runs import considering, starting
from darner.runs.considering import consider_issues
from darner.runs.starting import start_run, why_no_run
from darner.store.tables.issues import issues
from darner.store.tables.runs import run_resources
from tests.kit.deploys import crash, end_runs, make_shop, runs_of
from tests.kit.instances import make_issue, make_project
from tests.kit.repos import commit, git


def why(instance, issue_id):
    with instance.database.read() as connection:
        return why_no_run(connection, issue_id, instance.now())


def consider_at(instance, issue_id):
    with instance.database.read() as connection:
        return connection.scalar(select(issues.c.consider_at).filter_by(id=issue_id))


def change(instance, issue_id, status):
    with instance.database.write() as connection:
        set_status(connection, issue_id, IssueStatus(status), instance.now())


def run_count_after(instance, seconds, happening=lambda: None):
    instance.now.advance(seconds)
    happening()
    check_releases(instance)
    consider_issues(instance)
    return len(runs_of(instance))


def test_the_second_event_queues_one_run(any_instance):
    project = make_project(any_instance, enabled=True, autonomy="diagnose_only")
    issue = crash(any_instance, project)
    consider_issues(any_instance)
    assert (why(any_instance, issue).code, consider_at(any_instance, issue)) == ("seen_once", None)
    for _ in range(3):
        crash(any_instance, project)
        consider_issues(any_instance)
    [run] = runs_of(any_instance)
    assert (run.issue_id, run.status, run.trigger) == (issue, "queued", "event")
    assert run.autonomy == "diagnose_only"
    assert why(any_instance, issue).run_id == run.id
    with any_instance.database.read() as connection:
        touched = connection.execute(select(run_resources)).all()
    assert touched == [(run.id, project.resource_id, ["issue"])]


def test_an_event_that_arrives_while_its_issue_is_considered_is_not_lost(any_instance, monkeypatch):
    project = make_project(any_instance, enabled=True)
    crash(any_instance, project)
    decide = considering.decide

    def decide_as_one_arrives(*facts):
        monkeypatch.undo()
        crash(any_instance, project)
        return decide(*facts)

    monkeypatch.setattr(considering, "decide", decide_as_one_arrives)
    assert run_count_after(any_instance, 0) == 0
    assert run_count_after(any_instance, 1) == 1


def test_a_reopening_too_soon_starts_its_run_later_with_no_further_event(instance):
    project = make_project(instance, enabled=True)
    issue = crash(instance, project)
    assert run_count_after(instance, 1, lambda: crash(instance, project)) == 1
    end_runs(instance)
    change(instance, issue, "resolved")
    assert run_count_after(instance, 10 * MINUTE, lambda: crash(instance, project)) == 1
    assert why(instance, issue).code == "ran_recently"
    assert run_count_after(instance, 50 * MINUTE - 1) == 1
    assert run_count_after(instance, 1) == 2


def test_a_person_who_reopens_an_issue_starts_nothing(instance):
    project = make_project(instance, enabled=True)
    issue = crash(instance, project)
    assert run_count_after(instance, 1, lambda: crash(instance, project)) == 1
    end_runs(instance)
    change(instance, issue, "resolved")
    change(instance, issue, "open")
    assert run_count_after(instance, 2 * HOUR, lambda: crash(instance, project)) == 1


def test_a_flood_of_public_issues_stops_at_its_share(instance):
    project = make_project(instance, enabled=True)
    flood = [make_issue(instance, project, public=True, consider_at=1) for _ in range(55)]
    assert run_count_after(instance, 0) == 50
    assert {why(instance, one).code for one in flood} == {
        "darner_run_in_progress",
        "public_run_limit_reached",
    }
    assert run_count_after(instance, 0, lambda: make_issue(instance, project, consider_at=1)) == 51
    assert run_count_after(instance, DAY) == 51


@pytest.mark.parametrize("locking", [True, False], ids=["by the lock", "by the index"])
def test_of_several_starts_at_once_one_wins(any_instance, monkeypatch, locking):
    project = make_project(any_instance, enabled=True)
    issue, together = make_issue(any_instance, project), Barrier(4)
    if not locking:
        monkeypatch.setattr(starting, "lock_project", lambda *_: None)
        monkeypatch.setattr(starting, "decide", lambda *_: None)

    def start(_):
        together.wait()
        with any_instance.database.write() as connection:
            return start_run(connection, project.id, issue, any_instance.now())

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(start, range(4)))
    [run] = runs_of(any_instance)
    answers.remove(run.id)
    assert [answer.code for answer in answers] == ["darner_run_in_progress"] * 3


def shop_whose_run_read_no_code(instance, folder):
    shop = make_shop(instance, folder)
    shop.crash()
    assert run_count_after(instance, 1, shop.crash) == 1
    end_runs(instance, pull_request_skipped="source_unavailable", source_reason="no_commit")
    return shop


def test_each_readable_deploy_earns_one_more_run(any_instance, tmp_path):
    shop = shop_whose_run_read_no_code(any_instance, tmp_path / "repo")
    assert run_count_after(any_instance, HOUR, lambda: shop.report(dirty=True)) == 1
    assert run_count_after(any_instance, HOUR, shop.crash) == 1
    shop.report()
    assert run_count_after(any_instance, MINUTE, shop.crash) == 1
    assert run_count_after(any_instance, MINUTE + 1, shop.crash) == 2
    end_runs(any_instance, pull_request_skipped="source_unavailable")
    shop.report()
    assert run_count_after(any_instance, HOUR, shop.crash) == 2


def test_a_new_release_counts_as_a_deploy_only_if_it_names_a_commit(any_instance, tmp_path):
    shop = shop_whose_run_read_no_code(any_instance, tmp_path / "repo")
    for release in ("f" * 40, "f" * 40, "main", "main"):
        assert run_count_after(any_instance, HOUR, lambda r=release: shop.crash(release=r)) == 1
    git(shop.folder, "tag", "v2.0", commit(shop.folder, {"api/app.py": "two\n"}))
    assert run_count_after(any_instance, HOUR, lambda: shop.crash(release="shop@2.0")) == 1
    assert run_count_after(any_instance, HOUR, lambda: shop.crash(release="shop@2.0")) == 2
    end_runs(any_instance, pull_request_skipped="source_unavailable")
    assert run_count_after(any_instance, HOUR, lambda: shop.crash(release="shop@2.0")) == 2
