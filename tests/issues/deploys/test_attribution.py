import pytest

from darner.records.source import Origin, SourceCode, SourceCommit, SourcePending, SourceUnavailable
from darner.records.times import MINUTE
from tests.kit.deploys import make_shop
from tests.kit.repos import commit, git


@pytest.fixture
def shop(instance, tmp_path):
    return make_shop(instance, tmp_path / "repo")


def source_now(shop, **event):
    shop.instance.now.advance(MINUTE)
    return shop.source(shop.crash(**event))


def test_the_commit_is_that_of_the_deployment_that_served(any_instance, tmp_path):
    shop = make_shop(any_instance, tmp_path / "repo")
    first, old = shop.head, shop.report(release="1.0")
    any_instance.now.advance(MINUTE)
    issue = shop.crash()
    any_instance.now.advance(MINUTE)
    second = commit(shop.folder, {"api/app.py": "two\n"})
    shop.report(status="rolling_out")
    served = SourceCommit(first, Origin.CLIENT_REPORTED_REPOSITORY, old.id)
    assert shop.source(issue) == served
    assert isinstance(source_now(shop), SourcePending)
    new = shop.report(files=shop.tree(), trusted=True)
    assert source_now(shop) == SourceCommit(second, Origin.PUSH, new.id)
    assert source_now(shop, release="1.0") == served
    assert source_now(shop, release=first[:8]) == served


def test_a_push_that_left_the_resource_alone_makes_no_one_wait(shop):
    shop.connect(root="api")
    old = shop.report()
    commit(shop.folder, {"web/app.js": "two\n"})
    shop.report(status="rolling_out")
    assert source_now(shop).deployment_id == old.id


def test_other_environments_and_resources_do_not_count(shop):
    shop.report(environment="Staging")
    shop.report(resource="worker")
    assert source_now(shop) == SourceUnavailable(SourceCode.NO_COMMIT)
    assert source_now(shop, environment="staging").sha == shop.head


@pytest.mark.parametrize(("deployed", "seen"), [("Prod", "production"), ("production", "prod")])
def test_prod_and_production_stand_for_each_other(shop, deployed, seen):
    shop.report(environment=deployed)
    assert source_now(shop, environment=seen).sha == shop.head


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ({"commit": None}, SourceCode.NO_COMMIT),
        ({"dirty": True}, SourceCode.UNCOMMITTED_CHANGES),
        ({"files": "1" * 40}, SourceCode.UNCOMMITTED_CHANGES),
        ({"commit": "1" * 40}, SourceCode.UNVERIFIED_COMMIT),
    ],
)
def test_a_deployment_that_cannot_be_read_is_named_with_the_reason(shop, claim, reason):
    deployment = shop.report(**claim)
    assert source_now(shop, release="v9") == SourceUnavailable(reason, deployment.id)


def test_a_commit_that_was_pushed_after_its_deploy_is_read(shop):
    git(shop.folder, "switch", "-qc", "topic")
    deployed = commit(shop.folder, {"api/app.py": "two\n"})
    assert shop.report().unverified.code == "not_on_production_branch"
    git(shop.folder, "branch", "-f", "main", deployed)
    assert source_now(shop).sha == deployed


def test_a_commit_that_left_the_branch_is_not_read(shop):
    commit(shop.folder, {"api/app.py": "two\n"})
    shop.report()
    git(shop.folder, "reset", "-q", "--hard", "HEAD~1")
    assert source_now(shop) == SourceUnavailable(SourceCode.COMMIT_NOT_ON_PRODUCTION_BRANCH)


def test_a_check_holds_only_for_its_link_until_the_report_is_repeated(shop):
    deployment = shop.report()
    git(shop.folder, "branch", "stable")
    shop.connect(branch="stable")
    assert source_now(shop) == SourceUnavailable(SourceCode.OTHER_REPOSITORY, deployment.id)
    assert shop.view(deployment.id).commit.verification == "none"
    shop.report()
    assert source_now(shop).deployment_id == deployment.id


def test_with_no_deployment_a_release_may_name_a_tag_or_hash_on_the_branch(shop):
    head = shop.head
    git(shop.folder, "tag", "v1.2")
    git(shop.folder, "switch", "-qc", "deadbeef")
    unmerged = commit(shop.folder, {"api/app.py": "two\n"})
    git(shop.folder, "branch", "-f", "abcdef12", head)
    for release in ("shop@1.2", head[:7]):
        found = source_now(shop, release=release)
        assert found == SourceCommit(head, Origin.CLIENT_REPORTED_REPOSITORY)
    for release in (unmerged, "main", "abcdef12", "--all", "v1.2^{tree}", "%", "\0"):
        assert source_now(shop, release=release) == SourceUnavailable(SourceCode.NO_COMMIT)
