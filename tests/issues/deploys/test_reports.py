from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from darner.issues.deploys.verification import verify_deployments
from darner.issues.events.samples import latest_event
from darner.projects.secrets import set_secrets
from darner.records.problem import Problem
from darner.records.times import MINUTE
from darner.runs.starting import why_no_run
from darner.store.tables.deployments import deployments
from darner.store.tables.issues import issues
from tests.kit.deploys import make_shop
from tests.kit.repos import commit

LOG = "> tsc\nprice.ts(1,14): error TS2322: Type 'string' is not a 'number'.\nnpm ERR! failed\n"


@pytest.fixture
def shop(instance, tmp_path):
    return make_shop(instance, tmp_path / "repo")


def rows(instance, table):
    with instance.database.read() as connection:
        return connection.execute(select(table)).all()


def test_a_start_and_its_end_are_one_deployment_and_repeats_change_nothing(any_instance, tmp_path):
    shop = make_shop(any_instance, tmp_path / "repo")
    seen = []
    for report in ({"status": "rolling_out", "release": "1.0"}, {"files": shop.tree()}):
        seen.append(shop.report(**report))
        before = rows(any_instance, deployments)
        any_instance.now.advance(MINUTE)
        assert shop.report(**report) == seen[-1]
        assert rows(any_instance, deployments) == before
    begun, ended = seen
    assert (begun.status, begun.commit.verification) == ("rolling_out", "repository")
    assert (ended.id, ended.status, ended.release) == (begun.id, "live", "1.0")
    assert (ended.commit.verification, ended.finished_at) == ("files", begun.started_at + MINUTE)


def test_the_same_report_sent_several_times_at_once_is_one_deployment(any_instance, tmp_path):
    shop = make_shop(any_instance, tmp_path / "repo")
    with ThreadPoolExecutor(3) as pool:
        reported = list(pool.map(lambda _: shop.report(status="failed", log=LOG).id, range(3)))
    assert len(set(reported)) == 1
    assert [issue.event_count for issue in rows(any_instance, issues)] == [1]


def test_a_checkout_that_changed_during_its_rollout_is_no_longer_verified(shop):
    begun, ended = shop.report(status="rolling_out"), shop.report(dirty=True)
    assert (ended.id, ended.unverified.code) == (begun.id, "uncommitted_changes")


def test_a_rollback_is_a_new_deployment(shop):
    first, old = shop.head, shop.report()
    commit(shop.folder, {"api/app.py": "two\n"})
    assert len({old.id, shop.report().id, shop.report(commit=first).id}) == 3


def test_only_files_reported_under_a_trusted_token_count_as_a_push(shop):
    files = shop.tree()
    assert shop.report(trusted=True).commit.origin == "client_reported_repository"
    assert shop.report(files=files).commit.origin == "client_reported"
    assert shop.report(files=files, trusted=True).commit.origin == "push"
    for start, end in ((True, False), (False, True)):
        shop.report(status="rolling_out", files=files, trusted=start)
        assert shop.report(trusted=end).commit.origin == "client_reported"


def test_files_are_compared_in_a_folder_that_holds_the_resource(shop):
    api = {"resource": "api", "root": "api/"}
    assert shop.report(**api, files=shop.tree("api")).commit.verification == "files"
    assert shop.report(resource="api", files=shop.tree()).commit.verification == "files"
    wrong = shop.report(**api, files=shop.tree("web"))
    assert (wrong.commit.verification, wrong.unverified.code) == ("none", "files_differ")
    elsewhere = shop.report(resource="api", root="web", files=shop.tree("web"))
    assert elsewhere.unverified.code == "files_elsewhere"


def test_a_report_outlasts_a_repository_that_cannot_be_reached(shop, tmp_path):
    head = shop.head
    shop.folder = shop.folder.rename(tmp_path / "away")
    deployment = shop.report(commit=head)
    assert deployment.unverified.code == "pending"
    for _ in range(2):
        shop.instance.now.advance(MINUTE)
        verify_deployments(shop.instance)
    assert shop.view(deployment.id).unverified.code == "pending"
    shop.folder = shop.folder.rename(tmp_path / "repo")
    shop.instance.now.advance(2 * MINUTE)
    verify_deployments(shop.instance)
    assert shop.view(deployment.id).commit.verification == "repository"


def test_a_report_from_before_the_repository_was_connected_is_checked_when_needed(
    instance, tmp_path
):
    shop = make_shop(instance, tmp_path / "repo", connected=False)
    assert shop.report().unverified.code == "no_repository"
    shop.connect()
    assert shop.source(shop.crash()).sha == shop.head


def test_a_resource_is_made_when_new_and_must_be_named_when_there_are_several(shop):
    made = shop.report(resource="web", resource_type="frontend").resource
    assert (made.name, made.type) == ("web", "frontend")
    with pytest.raises(Problem, match="shop, web"):
        shop.report()


def test_failed_deploys_with_one_error_are_one_build_issue(shop):
    first = shop.report(status="failed", log=LOG)
    assert shop.report(status="failed", log=LOG) == first
    assert shop.report(status="failed", log=f"again\n{LOG}").issue_id == first.issue_id
    [issue] = rows(shop.instance, issues)
    assert (issue.id, issue.source, issue.event_count) == (first.issue_id, "build", 2)
    assert (issue.title, issue.culprit) == (
        "TS2322: Type 'string' is not a 'number'.",
        "price.ts:1",
    )
    with shop.instance.database.read() as connection:
        assert why_no_run(connection, issue.id, shop.instance.now()) is None


def test_no_secret_in_a_report_is_stored(shop):
    secret = "plum-walrus-4711"
    set_secrets(shop.instance, shop.project.id, {"KEY": secret})
    shop.report(status="failed", release=secret, log=f"{'x ' * 145}{secret} denied\n{secret}")
    [issue] = rows(shop.instance, issues)
    with shop.instance.database.read() as connection:
        kept = latest_event(connection, issue.id)
    assert len(kept.breadcrumbs) == 2
    assert "plum" not in repr([issue, kept, rows(shop.instance, deployments)])
