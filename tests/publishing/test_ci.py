from dataclasses import replace

import pytest

from darner.git.mirror import Mirror
from darner.publishing.handover import Trust
from tests.kit import till
from tests.kit.delivering import on_github
from tests.kit.handovers import SUBJECT, each_fault, privileged_on


def codes(start):
    return [hold.code for hold in start.holds]


@each_fault
def test_ci_starts_once_with_a_clean_copy_whatever_write_fails(desk, fault):
    scene, given = desk.scene, desk.handover()
    scene.push("main", {"NEWS": "Later work.\n"})
    for nth in (1, 2):
        opened = desk.publish(
            replace(given, run_id=str(nth), subject=replace(SUBJECT, id=str(nth)))
        )
        start = desk.despite(fault, nth, lambda opened=opened: desk.start_ci(opened))
        assert start.outcome == "clean_copy"
        assert start.pull.commits == (*opened.commits, scene.branches()[opened.branch])
        assert scene.files(opened.branch) == till.FILES | till.GOOD_PATCH
        assert ["skip" in message for message in scene.messages(opened.branch)] == [False, False]
        assert ["any merge method" in one.text for one in scene.comments(opened.number)] == [True]
    writes = scene.faults.writes
    assert desk.start_ci(start.pull).outcome == "already_started"
    assert scene.faults.writes == writes


def test_another_worker_finishes_what_a_killed_one_began(desk, tmp_path):
    opened = desk.publish()
    first = desk.start_ci(opened)
    desk.to = replace(desk.to, mirror=Mirror(tmp_path / "another"))
    assert desk.start_ci(opened) == first


def test_a_privileged_job_holds_ci_until_someone_with_write_access_asks(new_desk):
    desk = new_desk(privileged_on("pull_request"))
    scene, opened = desk.scene, desk.publish()
    assert "darner will not start it" in scene.pulls()[0].body
    assert codes(desk.start_ci(opened)) == ["ungated_workflows"]
    assert "`@darner ci`" in scene.comments(opened.number)[0].text
    scene.add_collaborator("reader", "read")
    assert desk.start_ci(opened, asked_by="reader").outcome == "not_allowed"
    assert scene.branches()[opened.branch] == opened.commits[0]
    assert desk.start_ci(opened, asked_by="owner").outcome == "clean_copy"
    assert ["as asked" in one.text for one in scene.comments(opened.number)] == [True]


def test_what_happened_since_the_fix_opened_holds_its_ci(desk):
    scene, opened = desk.scene, desk.publish()
    scene.label(opened.number, "needs-human-review")
    scene.review(opened.number, "No.", "change_requested")
    scene.set_status(scene.branches()["main"], "previews", "success")
    held = ["label", "changes_requested"]
    assert codes(desk.start_ci(opened)) == [*held, "ci_outside_actions"]
    assert codes(desk.start_ci(opened, trust=Trust(trusted_ci=("previews",)))) == held
    theirs = scene.push(opened.branch, {"NEWS": "Mine.\n"})
    assert codes(desk.start_ci(opened, asked_by="owner")) == ["person_commits"]
    assert scene.branches()[opened.branch] == theirs
    scene.close(opened.number)
    assert desk.start_ci(opened).code == "pull_request_closed"


def test_ci_on_another_service_makes_the_fix_a_draft(new_desk):
    desk = new_desk({"Jenkinsfile": "pipeline {}\n"})
    opened = desk.publish()
    assert (opened.draft, opened.draft_reason) == (True, "open_pr")
    assert codes(desk.start_ci(opened)) == ["ci_outside_actions", "draft"]


@pytest.mark.parametrize("new_scene", ["gitea"], indirect=True)
def test_where_a_force_push_is_refused_a_commit_goes_on_top(desk):
    opened = desk.publish()
    desk.scene.call("POST", "/branch_protections", rule_name="darner/**", enable_push=True)
    start = desk.start_ci(opened)
    assert (start.outcome, desk.start_ci(opened)) == ("commit_on_top", start)
    assert ["skip" in m for m in desk.scene.messages(opened.branch)] == [False, True, False]
    assert "squash with a message of your own" in desk.scene.comments(opened.number)[0].text


@on_github
@pytest.mark.parametrize(
    ("rule", "held"), [("workflows", ["unchecked_rules"]), ("required_signatures", [])]
)
def test_a_rule_that_may_run_the_fix_holds_its_ci(desk, rule, held):
    desk.scene.add_ruleset(rule)
    opened = desk.publish()
    assert ("darner will not start it" in desk.scene.pulls()[0].body) is bool(held)
    assert codes(desk.start_ci(opened)) == held
