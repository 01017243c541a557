"""What is particular to Gitea, against a real one."""

import time
from contextlib import closing
from dataclasses import replace
from unittest.mock import Mock

import pytest

from darner.forges.choice import open_forge
from darner.forges.gitea import shapes
from darner.forges.gitea.api import Api
from darner.forges.interface import AccessLost, PermissionMissing
from darner.forges.records import LineComment, Proposal, Reviewed, Role
from darner.forges.webhooks import read_delivery
from darner.git.mirror import Mirror, Unavailable
from darner.policy.workflows.facts import ForgeKind, unsafe_labelers
from darner.records.checks import ACTIONS, CheckState
from tests.kit.forges import OWNER, Fault
from tests.kit.gitea import SCOPES

pytestmark = pytest.mark.parametrize("new_scene", ["gitea"], indirect=True)


def missing(forge):
    return [permission.name for permission in forge.repository().missing_permissions]


def test_too_few_rights_are_named_and_answer_no_question(scene, forge):
    narrow = replace(scene.connection, token=scene.site.token("darner", ["write:repository"]))
    with closing(open_forge(narrow, scene.full_name)) as other:
        assert missing(other) == ["read:user", "write:issue"]

    scene.add_collaborator("writer", "write")
    scene.add_collaborator("darner", "write")
    assert (forge.repository().kind, missing(forge)) == (ForgeKind.GITEA, ["admin"])
    assert forge.collaborator_roles() is None
    with pytest.raises(PermissionMissing):
        forge.role("writer")

    scene.call("PATCH", "", name=f"renamed-{scene.full_name.partition('/')[2]}")
    with pytest.raises(AccessLost, match="present address and name"):
        forge.repository()


def test_teams_count_by_what_they_grant(scene):
    call = scene.site.call
    call("POST", "/orgs", OWNER, username="acme")
    call("POST", "/orgs/acme/repos", OWNER, name="shop", private=True)
    call("PUT", "/repos/acme/shop/collaborators/darner", permission="admin")

    def team(name, code):
        units = {"repo.code": code, "repo.pulls": "write"}
        fields = {"name": name, "units_map": units, "includes_all_repositories": True}
        members = f"/teams/{call('POST', '/orgs/acme/teams', **fields)['id']}/members"
        call("PUT", f"{members}/{scene.site.person(f'in-{name}')}")
        return members

    token = scene.site.token("darner", [*SCOPES, "read:organization"])
    with closing(open_forge(replace(scene.connection, token=token), "acme/shop")) as forge:
        developers = team("developers", "write")
        assert forge.role("in-developers") is Role.WRITE
        assert forge.role(scene.site.person("stranger")) is Role.NONE
        assert unsafe_labelers(forge.collaborator_roles()) == ()

        team("support", "read")
        assert unsafe_labelers(forge.collaborator_roles()) == ("acme/support",)
        assert not forge.role("in-developers").can_write
        call("PUT", f"{developers}/darner")
        assert forge.role("in-developers") is Role.WRITE
        assert not forge.role("in-support").can_write


def test_only_a_workflow_reports_as_actions_and_every_page_is_read(scene, forge):
    workflow = "on: push\njobs:\n  test:\n    runs-on: any\n    steps:\n      - run: make\n"
    commit = scene.push("main", {".gitea/workflows/ci.yml": workflow})
    deadline = time.monotonic() + 30
    while not forge.checks(commit).found and time.monotonic() < deadline:
        time.sleep(0.05)
    [check] = forge.checks(commit).found
    assert (check.reporter, check.state) == (ACTIONS, CheckState.PENDING)
    assert check.url.startswith(f"{scene.connection.url}/{scene.full_name}/actions/runs/")

    link = check.url.removeprefix(scene.connection.url)
    for number in range(51):
        scene.call(
            "POST", f"/statuses/{commit}", context=f"c{number}", state="success", target_url=link
        )
    reporters = [check.reporter for check in forge.checks(commit).found]
    assert sorted(reporters) == [ACTIONS, *[OWNER] * 51]


def test_a_review_that_fails_halfway_leaves_no_stray_line_comments(scene, forge):
    head = scene.push("darner/fix-1", {"a.txt": "a\n"})
    number = forge.ensure_pull_request(Proposal("darner/fix-1", "main", "Add a", "")).number
    comments = [LineComment("a.txt", 1, "Taken"), LineComment("\0", 1, "Gitea answers 500")]
    forge.ensure_review(number, head, "Two findings", comments)
    [review] = scene.reviews(number)
    assert (review.text.endswith("Two findings"), review.comments) == (True, ())


def test_a_review_begun_earlier_comes_once_it_is_sent(scene, forge):
    scene.push("darner/fix-1", {"a.txt": "a\n"})
    number = forge.ensure_pull_request(Proposal("darner/fix-1", "main", "Add a", "")).number
    line = {"path": "a.txt", "new_position": 1, "body": "@darner rename this"}
    path = f"/pulls/{number}/reviews"
    begun = scene.call("POST", path, event="PENDING", body="Later", comments=[line])
    before = scene.tick()
    _, cursor = forge.activity(None)
    scene.call("POST", f"{path}/{begun['id']}", event="COMMENT", body="Sent")
    said = [each for each in forge.activity(cursor)[0] if hasattr(each, "text")]
    assert [(each.text, each.edited) for each in said] == [("Sent", False), (line["body"], False)]
    assert isinstance(said[0], Reviewed)
    assert all(each.at > before for each in said)


def test_a_comment_is_found_again_among_many(scene, forge):
    number = scene.open_issue("Totals are wrong")
    for count in range(51):
        scene.comment(number, f"Me too, {count}")
    for text in ("Working", "Half a pair: \ud83d"):
        forge.ensure_comment(number, "status", text)
    assert len(forge.issue(number).comments) == 52


@pytest.mark.parametrize("entries", [1, 50, 51])
def test_a_counted_listing_ends_on_its_first_page_only_when_that_has_it_all(
    scene, monkeypatch, entries
):
    for number in range(entries):
        scene.call("POST", "/labels", name=f"area-{number}", color="#cccccc")
    with closing(Api(scene.connection, scene.full_name)) as api:
        monkeypatch.setattr(api, "_send", send := Mock(wraps=api._send))
        assert len(api.every("labels", shapes.Label)) == entries
    assert send.call_count == (1 if entries <= 50 else 3)


def test_each_counted_listing_counts_all_its_pages(scene, monkeypatch):
    for name in ("a", "b"):
        scene.add_collaborator(f"reader-{name}", "read")
        scene.push(name, {name: name})
        scene.review(number := scene.open_pull(name, name), "Once", by="reader-a")
    scene.review(number, "Twice", by="reader-b")
    scene.call("POST", f"/pulls/{number}/reviews", event="PENDING", body="Hidden from darner")
    monkeypatch.setattr("darner.forges.gitea.api.PAGE_SIZE", 1)
    paths = ("collaborators", "issues", "pulls", f"pulls/{number}/reviews")
    with closing(Api(scene.connection, scene.full_name)) as api:
        assert [len(api.every(path, dict)) for path in paths] == [3, 2, 2, 2]
        assert len(api.every(f"issues/{number}/timeline", dict)) > 1


def test_giteas_own_webhook_verifies(scene, forge, listener):
    receiver = listener(204, {}, b"")
    config = {"url": receiver.url, "content_type": "json", "secret": "made-up"}
    scene.call("POST", "/hooks", type="gitea", active=True, events=["issues"], config=config)
    scene.open_issue("Totals are wrong")
    headers, body = receiver.requests.get(timeout=30)
    delivery = read_delivery("made-up", headers, body)
    assert delivery.id == headers["X-Gitea-Delivery"]
    assert delivery.repository_id == forge.repository().id


def test_a_push_is_one_write_and_can_fail_after_it_landed(scene, forge, tmp_path):
    mirror = Mirror(tmp_path)
    commit = mirror.fetch(forge.remote()).tip("main")
    scene.faults.fail_write(1, Fault.AFTER)
    with pytest.raises(Unavailable):
        mirror.push(forge.remote(), commit, "darner/fix-1", None)
    assert (scene.faults.writes, scene.branches()["darner/fix-1"]) == (1, commit)
