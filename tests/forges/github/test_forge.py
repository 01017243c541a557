from dataclasses import replace

import pytest

from darner.forges.interface import Rejected
from darner.forges.records import Label, LineComment, Proposal, Role
from darner.forges.repeatable import marked
from darner.policy.workflows.facts import unsafe_labelers
from darner.records.checks import ACTIONS, CheckState
from tests.kit.forges import FILES, OWNER
from tests.kit.github.state import CheckRun

FIX = Proposal("darner/fix-1", "main", "Count a missing price as zero", "The cause.", draft=True)


@pytest.fixture
def head(scene):
    return scene.push(FIX.head_branch, {"a.txt": "a\n"})


@pytest.mark.parametrize("place", ["message", "errors"])
def test_where_drafts_are_unsupported_the_pull_request_opens_ready(scene, hub, forge, head, place):
    hub.quirks.refuses_drafts_in = place
    assert not forge.ensure_pull_request(FIX).draft
    assert len(scene.pulls()) == 1


def test_a_pull_request_that_a_twin_opened_first_is_adopted(scene, hub, forge, head):
    def open_first(request):
        if request.method == "POST" and request.path.endswith("/pulls"):
            scene.open_pull(FIX.head_branch, "The twin's", by=scene.darner)

    hub.intercept = open_first
    assert forge.ensure_pull_request(FIX).title == "The twin's"
    assert 422 in [answer.status for _, answer in hub.exchanges]


def test_a_forks_branch_of_the_same_name_is_not_adopted(scene, hub, forge, head):
    theirs = scene.open_pull(FIX.head_branch, "From a fork")
    scene.repo.issues[theirs].head_repo = hub.add_repo(scene.repo.owner, "shop-fork", FILES)
    assert not forge.pull_request(theirs).same_repository
    assert forge.ensure_pull_request(FIX).number != theirs


def test_a_refusal_names_its_cause(forge, head):
    with pytest.raises(Rejected, match="title is too long"):
        forge.ensure_pull_request(replace(FIX, title="x" * 257))
    with pytest.raises(Rejected, match="base invalid"):
        forge.ensure_pull_request(replace(FIX, base_branch="gone"))


@pytest.mark.parametrize("is_limited", [True, False])
def test_an_overlong_comment_is_left_whole_or_refused(scene, hub, forge, is_limited):
    hub.quirks.limits_comment_length = is_limited
    number, text = scene.open_issue("Totals are wrong"), "x" * 70_000
    if is_limited:
        with pytest.raises(Rejected, match="too long"):
            forge.ensure_comment(number, "status", text)
    else:
        forge.ensure_comment(number, "status", text)
        assert scene.comments(number)[0].text.endswith(text)


@pytest.mark.parametrize("is_kept", [True, False])
def test_a_line_off_the_diff_leaves_one_review_either_way(scene, hub, forge, head, is_kept):
    hub.quirks.keeps_refused_review = is_kept
    number = forge.ensure_pull_request(FIX).number
    forge.ensure_review(number, head, "One finding", [LineComment("a.txt", 9, "Where?")])
    assert [(review.commit, review.comments) for review in scene.reviews(number)] == [(head, ())]


def test_a_comment_that_landed_twice_is_cut_back_to_one_past_a_page_of_others(scene, forge):
    number = scene.open_issue("Totals are wrong")
    for _ in range(100):
        scene.comment(number, "Me too")
    for _ in range(2):
        scene.comment(number, marked("Working", "status"), by=scene.darner)
    forge.ensure_comment(number, "status", "Done")
    assert [each.text for each in scene.comments(number)[100:]] == [marked("Done", "status")]


def test_a_new_label_gets_its_colour_and_an_old_one_keeps_its_own(scene, forge):
    scene.label(scene.open_issue("Older"), "Darner")
    number = scene.open_issue("Totals are wrong")
    forge.ensure_labels(number, [Label("darner", "111111"), Label("darner/bug", "222222", "A bug")])
    labels = [(each.name, each.color) for each in scene.repo.issues[number].labels]
    assert labels == [("Darner", "ededed"), ("darner/bug", "222222")]


def test_only_the_organizations_own_teams_are_asked_to_review(scene, forge, head):
    scene.repo.teams = ["billing", "web"]
    number = forge.ensure_pull_request(FIX).number
    forge.ensure_reviewers(number, ["Acme/Billing", "other/web", "acme/unknown", OWNER])
    assert scene.pulls()[0].reviewers == (OWNER, "acme/billing")


def test_a_dismissed_review_no_longer_asks_for_changes(scene, forge, head):
    number = forge.ensure_pull_request(FIX).number
    scene.review(number, "No", "change_requested")
    assert forge.pull_request(number).change_requested
    scene.repo.issues[number].reviews[0].state = "DISMISSED"
    assert not forge.pull_request(number).change_requested


def test_an_internal_repository_is_not_private(scene, forge):
    scene.repo.visibility = "internal"
    assert (forge.repository().private, forge.is_private()) == (False, False)


def test_triage_and_custom_roles_are_not_folded_into_read(scene, forge):
    roles = {"sorter": "triage", "keeper": "maintain", "auditor": "security-audit"}
    for login, role in roles.items():
        scene.add_collaborator(login, role)
    assert [forge.role(login) for login in roles] == [Role.TRIAGE, Role.MAINTAIN, Role.CUSTOM]
    assert unsafe_labelers(forge.collaborator_roles()) == ("auditor", "sorter")


@pytest.mark.parametrize("is_shown", [True, False])
def test_without_the_members_permission_collaborators_are_unread(scene, hub, forge, is_shown):
    hub.quirks.shows_team_members_to_any_app = is_shown
    scene.repo.team_roles["sorter"] = "triage"
    assert forge.collaborator_roles()["sorter"] is Role.TRIAGE
    del scene.installation.permissions["members"]
    assert forge.collaborator_roles() is None


def test_check_runs_keep_their_outcomes_and_share_names(scene, forge, head):
    outcomes = {
        None: CheckState.PENDING,
        "timed_out": CheckState.FAILED,
        "cancelled": CheckState.CANCELLED,
        "skipped": CheckState.SKIPPED,
        "neutral": CheckState.NEUTRAL,
    }
    runs = scene.repo.check_runs
    runs += [CheckRun(head, "test", outcome, suite=place) for place, outcome in enumerate(outcomes)]
    runs += [CheckRun(head, "lint", "failure"), CheckRun(head, "lint", "success")]
    runs += [CheckRun(head, f"shard {place}", "success", app="other-ci") for place in range(100)]
    checks = forge.checks(head)
    assert (checks.whole, len(checks.found)) == (True, 106)
    assert {each.state for each in checks.found if each.name == "test"} == set(outcomes.values())
    assert [each.state for each in checks.found if each.name == "lint"] == [CheckState.PASSED]
    assert {each.reporter for each in checks.found} == {ACTIONS, "other-ci[bot]"}


def test_only_githubs_workflows_report_as_actions(scene, forge, head):
    scene.repo.check_runs.append(CheckRun(head, "app", "success", app=ACTIONS))
    scene.set_status(head, "person", "success", by=ACTIONS)
    scene.set_status(head, "workflow", "success", by="github-actions[bot]")
    assert [c.name for c in forge.checks(head).found if c.reporter == ACTIONS] == ["workflow"]


def test_a_fine_grained_token_gets_the_statuses_and_knows_they_are_not_all(scene, connect, head):
    scene.set_status(head, "test", "success")
    checks = connect(scene.token_of(OWNER, {"metadata": "read", "statuses": "read"})).checks(head)
    assert ([each.name for each in checks.found], checks.whole) == (["test"], False)
