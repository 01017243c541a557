"""What every back end says about a repository, its people, pull requests, issues and checks."""

from contextlib import closing

import pytest

from darner.forges.choice import open_forge
from darner.forges.connections import dump_connection, load_connection
from darner.forges.interface import AccessLost
from darner.forges.records import Role
from darner.git.mirror import Mirror
from darner.policy.workflows.facts import unsafe_labelers
from darner.records.checks import Checks, CheckState
from darner.records.pulls import PullState
from tests.kit.forges import OWNER


def test_a_repository_is_described_and_git_reaches_it(new_scene, scene, forge, tmp_path):
    facts = forge.repository()
    assert (facts.full_name, facts.default_branch) == (scene.full_name, "main")
    assert (facts.private, facts.missing_permissions) == (True, ())
    assert forge.is_private()
    assert facts.url == f"{scene.connection.url}/{scene.full_name}"
    assert forge.own_login() == scene.darner
    assert Mirror(tmp_path).fetch(forge.remote()).find_commit("main") == scene.branches()["main"]

    public = new_scene(private=False)
    stored = load_connection(dump_connection(public.connection))
    with closing(open_forge(stored, public.full_name)) as other:
        assert (other.repository().private, other.is_private()) == (False, False)
        assert other.repository().id != facts.id


def test_roles_are_read_one_by_one_and_all_together(scene, forge):
    scene.add_collaborator("writer", "write")
    scene.add_collaborator("reader", "read")
    wanted = {OWNER: Role.ADMIN, "writer": Role.WRITE, "reader": Role.READ}
    assert {login: forge.role(login) for login in wanted} == wanted
    assert forge.role("unheard-of") is Role.NONE
    roles = forge.collaborator_roles()
    assert roles.items() >= wanted.items()
    assert unsafe_labelers(roles) == ()


def test_a_pull_request_is_followed_from_open_to_merged(scene, forge):
    scene.add_collaborator("writer", "write")
    base, head = scene.branches()["main"], scene.push("topic/a", {"a.txt": "a\n"})
    issue = scene.open_issue("Totals are wrong")
    number = scene.open_pull("topic/a", "Mend totals", f"Fixes #{issue}")
    scene.label(number, "bug")

    pull = forge.pull_request(number)
    assert (pull.state, pull.draft, pull.labels) == (PullState.OPEN, False, ("bug",))
    assert (pull.head_branch, pull.head_commit, pull.same_repository) == ("topic/a", head, True)
    assert (pull.base_branch, pull.base_commit, pull.author.login) == ("main", base, OWNER)
    assert (pull.merged_at, pull.merge_commit, pull.change_requested) == (None, None, False)
    listed = [(each.number, each.title, each.body) for each in forge.open_pull_requests()]
    assert listed == [(number, "Mend totals", f"Fixes #{issue}")]
    assert (forge.pull_request(issue), forge.pull_request(99)) == (None, None)
    assert (forge.issue(number), forge.issue(99)) == (None, None)

    scene.review(number, "No", "change_requested", by="writer")
    scene.review(number, "To explain", "commented", by="writer")
    assert forge.pull_request(number).change_requested
    scene.review(number, "Yes", "approved", by="writer")
    assert not forge.pull_request(number).change_requested

    merge_commit = scene.merge(number)
    pull = forge.pull_request(number)
    assert (pull.state, pull.merge_commit) == (PullState.MERGED, merge_commit)
    assert pull.merged_at.tzinfo is not None
    assert list(forge.open_pull_requests()) == []


def test_an_issue_is_read_as_it_stood_and_never_with_later_text(scene, forge):
    scene.add_collaborator("reader", "read")
    number = scene.open_issue("Totals are wrong", "Off by one.", by="reader")
    edited = scene.comment(number, "Since Monday.", by="reader")
    scene.comment(number, "@darner fix")
    asked = scene.tick()

    then = forge.issue(number, asked)
    assert (then.title, then.body, then.is_open) == ("Totals are wrong", "Off by one.", True)
    assert then.author.login == "reader"
    said = [(comment.author.login, comment.text) for comment in then.comments]
    assert said == [("reader", "Since Monday."), (OWNER, "@darner fix")]

    scene.edit_issue(number, title="Later", body="Later.", by="reader")
    scene.edit_issue(number, title="Latest", by="reader")
    scene.edit_comment(edited, "Later.")
    scene.comment(number, "Later.", by="reader")
    scene.close(number)

    then = forge.issue(number, asked)
    assert (then.title, then.is_open) == ("Totals are wrong", False)
    assert then.body in ("Off by one.", None)
    first, second = then.comments
    assert first.text in ("Since Monday.", None)
    assert second.text == "@darner fix"
    now = forge.issue(number)
    assert (now.title, now.body) == ("Latest", "Later.")
    assert [comment.text for comment in now.comments] == ["Later.", "@darner fix", "Later."]


def test_each_status_counts_once_with_its_latest_state(scene, forge):
    commit = scene.branches()["main"]
    assert forge.checks(commit) == Checks((), whole=True)
    scene.set_status(commit, "test", "failure")
    for name, state in {"test": "success", "lint": "error", "deploy": "pending"}.items():
        scene.set_status(commit, name, state)
    checks = forge.checks(commit)
    assert checks.whole
    assert sorted((check.name, check.reporter, check.state) for check in checks.found) == [
        ("deploy", OWNER, CheckState.PENDING),
        ("lint", OWNER, CheckState.FAILED),
        ("test", OWNER, CheckState.PASSED),
    ]


def test_lost_access_is_never_taken_for_a_missing_thing(scene, forge):
    number = scene.open_issue("Totals are wrong")
    token = forge.remote().authorization.split()[-1]
    scene.revoke()
    for call in (
        forge.repository,
        lambda: forge.issue(number),
        lambda: forge.pull_request(number),
        lambda: forge.role(OWNER),
        lambda: forge.activity(None),
        lambda: forge.ensure_comment(number, "status", "Working"),
    ):
        with pytest.raises(AccessLost) as raised:
            call()
        assert raised.value.remedy
        assert token not in repr(raised.value)
