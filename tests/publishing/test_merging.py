import math
import time
from dataclasses import replace

import pytest

from darner.git.merging import Conflict
from darner.policy.merging.decisions import Done, Enqueue, Merge, ProveAgain, Wait
from darner.policy.merging.memory import remember
from darner.policy.merging.verdict import decide_merge
from darner.proof.moved import AlreadyFixed, Carried
from darner.publishing.handover import Terms, Trust
from darner.publishing.merge_reading import read_snapshot
from darner.publishing.merging import advance, carry_out, new_record, with_proof
from darner.publishing.opening import publish
from darner.records.holds import Hold, HoldCode
from darner.records.merging import MergeRecord, Schedule
from darner.records.storing import from_document, to_document
from tests.kit import till
from tests.kit.forges import Fault
from tests.kit.github.messages import Answer
from tests.kit.github.state import CheckRun
from tests.kit.handovers import UNPROVEN, privileged_on
from tests.kit.merges import NOW, PROVENANCE, SETTINGS

on_github = pytest.mark.parametrize("new_scene", ["github"], indirect=True)
CHECK = "ci/test"


class Killed(BaseException):
    pass


class Follower:
    """Opens a fix that may merge, and keeps its record as a database would."""

    def __init__(self, desk, provenance=PROVENANCE, **rule):
        self.scene, self.to, self.now = desk.scene, desk.to, NOW
        self.scene.protect([CHECK], **rule)
        self.settings = replace(SETTINGS, trusted_ci=(CHECK,))
        repository_id = self.to.forge.repository().id
        self.terms = Terms(
            trust=Trust(trusted_ci=(CHECK,)), repository_id=repository_id, may_merge=True
        )
        self.handover = desk.handover(provenance=provenance)
        self.opened = publish(self.to, self.handover, self.terms)
        self.store(new_record(self.opened, self.handover, self.terms, NOW - 60))

    def store(self, fix):
        self.fix = from_document(to_document(fix), MergeRecord)

    def step(self, store=None):
        self.now = max(self.now, self.fix.due_at or 0)
        return advance(self.to, self.fix, self.settings, self.terms, self.now, store or self.store)

    def killed_after_acting(self):
        stored = []

        def store(fix):
            if stored:
                raise Killed
            stored.append(self.store(fix))

        with pytest.raises(Killed):
            self.step(store)

    def run(self):
        """Until it ends, or waits for more than the forge's own work."""
        for _ in range(150):
            refusals, decision = self.fix.refusals, self.step()
            is_wait = isinstance(decision, Wait)
            if (is_wait and decision.reason == "forge") or self.fix.refusals > refusals:
                # Gitea works in the background, by the real clock.
                time.sleep(0.2)
                self.store(replace(self.fix, due_at=self.now, refusals=0))
            elif is_wait or isinstance(decision, Done | ProveAgain):
                return decision
        raise AssertionError(self.fix)

    def pass_ci(self):
        assert self.run().reason == "checks"
        self.scene.set_status(self.fix.judged, CHECK, "success")
        return self

    def about_to_land(self):
        """Gives the step that carries out the verdict of this moment."""
        deadline = time.monotonic() + 30
        while True:
            snapshot = read_snapshot(self.to, self.fix, self.settings, self.now)
            if isinstance(decision := decide_merge(snapshot), Merge | Enqueue):
                break
            assert time.monotonic() < deadline, decision
        fix = remember(snapshot, decision)
        given = self.settings, self.terms, self.now
        return lambda: self.store(carry_out(self.to, fix, decision, *given))

    def change(self, **settings):
        self.settings = replace(self.settings, **settings)

    @property
    def ending(self):
        fix = self.fix
        return fix.status, fix.stop or [one.code for one in fix.holds] or fix.merged_by_darner

    @property
    def said(self):
        comments = self.scene.comments(self.fix.number)
        return [one.text for one in comments if one.text.startswith("<!-- darner:merge")]


@pytest.mark.parametrize(
    ("new_scene", "fault"),
    [*(("github", fault) for fault in Fault), ("gitea", Fault.AFTER)],
    indirect=["new_scene"],
)
def test_a_clean_fix_merges_once_as_darners_whatever_befalls_the_call(desk, fault):
    follower, scene = Follower(desk).pass_ci(), desk.scene
    follower.about_to_land()
    scene.faults.fail_write(1, fault)
    assert follower.run() == Done()
    assert scene.faults.fired and follower.ending == ("merged", True)
    assert scene.files("main") == till.FILES | till.GOOD_PATCH
    [_, landed] = scene.messages("main")
    assert landed.startswith(f"{scene.pulls()[0].title} (#1)") and "skip" not in landed


def test_kills_after_starting_ci_and_after_merging_end_in_darners_one_merge(desk):
    follower = Follower(desk)
    follower.killed_after_acting()
    assert desk.scene.branches()[follower.fix.branch] not in follower.fix.commits
    follower.pass_ci()
    while desk.scene.pulls()[0].state != "merged":
        before = follower.fix
        follower.about_to_land()()
        follower.store(before)
    follower.change(enabled=False)
    follower.run()
    assert (follower.ending, len(desk.scene.messages("main"))) == (("merged", True), 2)


def test_a_label_after_the_reading_is_seen_and_the_hold_outlasts_it(desk):
    follower = Follower(desk).pass_ci()
    land = follower.about_to_land()
    desk.scene.label(1, "needs-human-review")
    land()
    follower.run()
    assert (follower.ending, desk.scene.pulls()[0].state) == (("held", ["label"]), "open")
    assert ["needs-human-review" in text for text in follower.said] == [True]
    writes = desk.scene.faults.writes
    assert (follower.step(), desk.scene.faults.writes) == (Done(), writes)


def test_a_push_in_the_last_instant_does_not_merge(desk, monkeypatch):
    follower, scene, merging = Follower(desk).pass_ci(), desk.scene, type(desk.to.forge.merging)
    merge, answers = merging.merge, []

    def overtaken(*arguments):
        theirs = scene.push(follower.fix.branch, {"NEWS": "Mine.\n"})
        scene.set_status(theirs, CHECK, "success")
        answers.append(merge(*arguments))
        return answers[-1]

    monkeypatch.setattr(merging, "merge", overtaken)
    follower.run()
    assert (answers, follower.ending) == (["head_moved"], ("held", ["person_commits"]))
    assert scene.files("main") == till.FILES


@pytest.mark.parametrize("new_scene", ["gitea"], indirect=True)
def test_a_commit_on_top_is_squashed_without_the_skip_below_it(desk):
    desk.scene.call("POST", "/branch_protections", rule_name="darner/**", enable_push=True)
    follower = Follower(desk).pass_ci()
    assert "[skip ci]" in desk.scene.messages(follower.fix.branch)[1]
    follower.run()
    assert follower.ending == ("merged", True)
    [_, landed] = desk.scene.messages("main")
    assert "Darner-Proof: reproduced" in landed and "skip" not in landed


@on_github
@pytest.mark.parametrize(
    ("found", "ending"),
    [
        (lambda given: Carried(given.fix.patch, given.verdict), ("merged", True)),
        (lambda given: Carried(given.fix.patch, UNPROVEN), ("held", ["unproven"])),
        (lambda _: Conflict(("till/cart.py",)), ("stopped", "not_mergeable")),
        (lambda _: AlreadyFixed(), ("stopped", "already_fixed")),
    ],
)
def test_a_base_that_moves_after_the_reading_is_proved_first(desk, found, ending):
    follower = Follower(desk).pass_ci()
    land = follower.about_to_land()
    tip = desk.scene.push("main", {"NEWS": "Later work.\n"})
    land()
    assert follower.run() == ProveAgain(tip)
    follower.store(with_proof(follower.fix, tip, found(follower.handover)))
    follower.run()
    assert follower.ending == ending


@on_github
@pytest.mark.parametrize("fault", Fault)
def test_a_fix_merges_through_the_queue_after_a_freeze_took_it_out(desk, fault):
    desk.scene.add_ruleset(queue="SQUASH")
    follower, scene = Follower(desk).pass_ci(), desk.scene
    scene.hub.quirks.queue_merges_as_enqueuer = fault is Fault.AFTER
    for frozen_until, reason, status, queued in [
        (0, "queue", "queued", [1]),
        (math.inf, "freeze", "waiting_for_checks", []),
        (0, "queue", "queued", [1]),
    ]:
        follower.change(schedule=Schedule(frozen_until=frozen_until))
        scene.faults.fail_write(1, fault)
        assert (follower.run().reason, follower.fix.status, scene.queued()) == (
            reason,
            status,
            queued,
        )
        assert scene.faults.fired
    scene.advance_queue()
    follower.run()
    assert follower.ending == ("merged", True)
    assert scene.files("main") == till.FILES | till.GOOD_PATCH
    assert "skip" not in scene.messages("main")[1]


@on_github
@pytest.mark.parametrize(
    ("happening", "ending"),
    [
        (lambda scene: scene.label(1, "needs-human-review"), ("held", ["label"])),
        (lambda scene: scene.edit_issue(1, "[ci skip]"), ("stopped", "queue_carries_ci_skip")),
        (lambda scene: scene.dequeue(1), ("stopped", "removed_from_queue")),
        (lambda scene: scene.advance_queue(passes=False), ("stopped", "removed_from_queue")),
    ],
)
def test_what_happens_to_a_queued_fix_ends_it_outside_the_queue(desk, happening, ending):
    follower = Follower(desk, queue="SQUASH").pass_ci()
    follower.killed_after_acting()
    assert desk.scene.queued() == [1]
    happening(desk.scene)
    for _ in range(20):
        follower.step()
    assert (follower.ending, desk.scene.queued(), len(follower.said)) == (ending, [], 1)


@on_github
def test_the_gate_is_checked_again_before_the_queue(new_desk):
    follower = Follower(new_desk(privileged_on("merge_group")), queue="MERGE").pass_ci()
    follower.run()
    assert (follower.ending, follower.scene.queued()) == (("held", ["ungated_workflows"]), [])


@on_github
@pytest.mark.parametrize("rule", [{}, {"approvals": 1}, {"labelled": True}])
def test_the_gate_is_checked_again_before_ci_and_joins_any_other_hold(desk, rule):
    follower = Follower(desk, approvals=rule.get("approvals", 0))
    desk.scene.push("main", privileged_on("pull_request"))
    if "labelled" in rule:
        desk.scene.label(1, "needs-human-review")
    follower.run()
    status, codes = follower.ending
    assert (status, codes[-1], len(codes)) == ("held", "ungated_workflows", 1 + len(rule))
    assert desk.scene.branches()[follower.fix.branch] == follower.opened.commits[0]
    assert ["`@darner ci`" in one.text for one in desk.scene.comments(1)] == [True]


@on_github
@pytest.mark.parametrize("nth", [1, 2])
def test_a_held_fix_gets_its_ci_and_one_comment(desk, nth):
    follower = Follower(desk, approvals=1)
    asked = Hold(HoldCode.BILLING, (), "Does @everyone pay twice?")
    follower.store(replace(follower.fix, holds=(asked,)))
    follower.scene.faults.fail_write(nth, Fault.AFTER)
    follower.run()
    assert follower.ending == ("held", ["billing", "repository_requires_approval"])
    assert follower.scene.branches()[follower.fix.branch] == follower.fix.commits[1]
    [comment] = follower.scene.comments(1)
    assert "any merge method" in comment.text and "@everyone" not in comment.text
    assert "pay twice" in comment.text


@on_github
def test_a_hold_has_no_models_words_in_public(new_desk):
    follower = Follower(new_desk(private=False))
    follower.store(replace(follower.fix, holds=(Hold(HoldCode.BILLING, (), "Pay twice?"),)))
    follower.run()
    assert follower.ending == ("held", ["billing", "public_repository"])
    assert ["twice" in comment.text for comment in follower.scene.comments(1)] == [False]


@on_github
def test_a_fix_from_a_public_source_is_held_from_its_opening(desk):
    follower = Follower(desk, replace(PROVENANCE, public=True))
    assert [one.code for one in follower.opened.holds] == ["public_source"]
    assert "darner will not start it" in desk.scene.pulls()[0].body


@on_github
def test_darners_own_status_does_not_count_and_waiting_is_free(desk):
    follower, hub = Follower(desk), desk.scene.hub
    desk.scene.repo.protection = None
    desk.scene.add_ruleset(checks={CHECK: None})
    follower.run()
    desk.scene.set_status(follower.fix.judged, CHECK, "success", by=desk.scene.darner)
    assert follower.run().reason == "checks"
    spent, asked = hub.limits.spent, len(hub.exchanges)
    follower.run()
    assert (hub.limits.spent - spent, len(hub.exchanges) - asked) == (0, 9)


@on_github
def test_an_unreadable_answer_never_merges_and_a_queued_fix_is_taken_out(desk):
    follower = Follower(desk, queue="SQUASH").pass_ci()
    follower.run()
    garbled = Answer(200, {"number": "one"})
    desk.scene.hub.intercept = lambda asked: garbled if asked.path.endswith("/pulls/1") else None
    while isinstance(follower.run(), Wait):
        assert desk.scene.queued() == [1]
    assert (follower.ending, desk.scene.queued()) == (("stopped", "reads_failed"), [])
    assert len(follower.said) == 1


@on_github
def test_a_refused_ci_commit_stops_the_fix(desk):
    follower = Follower(desk)
    (desk.scene.hub.folder / "hooks" / "pre-receive").write_text("#!/bin/sh\nexit 1\n")
    follower.run()
    assert follower.ending == ("stopped", "request_rejected")


@on_github
def test_lost_access_stops_the_fix(desk):
    follower = Follower(desk)
    desk.scene.revoke()
    follower.run()
    assert follower.ending == ("stopped", "permission_missing")


@on_github
def test_nothing_is_written_to_the_same_number_in_another_repository(new_desk):
    follower, other = Follower(new_desk()), new_desk()
    other.scene.push("theirs", {"NEWS": "Mine.\n"})
    other.scene.open_pull("theirs", "Mine")
    follower.to = other.to
    follower.run()
    assert (follower.ending, other.scene.faults.writes) == (("stopped", "repository_changed"), 0)


@on_github
def test_a_failure_from_darners_own_account_still_stops_the_fix(desk):
    follower = Follower(desk).pass_ci()
    desk.scene.set_status(follower.fix.judged, "scan", "failure", by=desk.scene.darner)
    follower.run()
    assert follower.ending == ("stopped", "checks_failed")


@on_github
def test_a_check_that_asks_for_a_person_keeps_the_fix_out_of_the_queue(desk):
    follower = Follower(desk, queue="SQUASH").pass_ci()
    desk.scene.repo.check_runs.append(CheckRun(follower.fix.judged, "scan", "action_required"))
    assert (follower.run().reason, desk.scene.queued()) == ("checks", [])
