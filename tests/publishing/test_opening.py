from dataclasses import replace

import msgspec
import pytest

from darner.policy.patches.rules import PatchRules
from darner.publishing.handover import Handover, Subject, Terms, Trust
from darner.publishing.opening import read_held_workflows
from darner.publishing.outcomes import Opened
from tests.kit import till
from tests.kit.handovers import BLOCKED, SUBJECT, WORKFLOW, each_fault, privileged_on
from tests.kit.scripted import SECRET


def is_untouched(scene):
    return list(scene.branches()) == ["main"] and not scene.pulls()


@each_fault
def test_a_fault_at_any_write_ends_with_one_of_everything(new_desk, fault):
    desk = new_desk({"CODEOWNERS": "*.py @carol @darner\n"})
    scene = desk.scene
    scene.add_collaborator("carol", "write")
    given, done = desk.handover(), []
    for nth in range(1, 20):
        # Each round is another run, of another issue.
        this = replace(given, run_id=f"run-{nth}", subject=replace(SUBJECT, id=f"issue-{nth}"))
        done.append(desk.despite(fault, nth, lambda this=this: desk.publish(this)))
        if done[-1] is None:
            break
    assert 5 <= len(done) < 19
    pulls, branches = scene.pulls(), scene.branches()
    assert len(pulls) == len(branches) - 1 == len(done)
    for pull, opened in zip(pulls, done[:-1], strict=False):
        assert (pull.number, branches[pull.head]) == (opened.number, *opened.commits)
        assert (sorted(pull.labels), pull.reviewers) == (["darner", "darner/bug"], ("carol",))
        assert [review.verdict for review in scene.reviews(pull.number)] == ["commented"]
        assert (pull.draft, opened.notes) == (False, ())


def test_a_fix_opens_ready_with_one_commit_that_skips_ci(desk):
    given = desk.handover()
    desk.scene.push("main", {"NEWS": "Later work.\n"})
    stored = msgspec.json.decode(msgspec.json.encode(given), type=Handover)
    opened = desk.publish(stored)
    assert msgspec.json.decode(msgspec.json.encode(opened), type=Opened) == opened
    [pull] = desk.scene.pulls()
    assert (pull.title, pull.head, pull.base) == (till.DIAGNOSIS["title"], opened.branch, "main")
    assert (opened.draft, opened.draft_reason, opened.holds) == (False, None, ())
    assert desk.scene.files(opened.branch) == till.FILES | till.GOOD_PATCH
    assert [m.endswith("[skip ci]") for m in desk.scene.messages(opened.branch)] == [False, True]
    assert f"gained after {given.base[:12]}" in pull.body
    again = desk.publish(replace(given, run_id="run-2"))
    assert (again.code, again.detail) == ("pull_request_open", f"See {opened.url}.")


def test_a_fix_that_failed_review_is_a_draft_with_a_comment_on_its_line(desk):
    opened = desk.publish(desk.handover(review=BLOCKED), may_merge=True)
    assert (desk.scene.pulls()[0].draft, opened.draft_reason) == (True, "review_unresolved")
    [review] = desk.scene.reviews(opened.number)
    assert (review.commit, review.verdict) == (opened.commits[0], "commented")
    assert [(path, line) for path, line, _ in review.comments] == [("till/cart.py", 2)]


def test_a_public_repository_learns_nothing_of_the_diagnosis(new_desk):
    desk = new_desk(private=False)
    opened = desk.publish(desk.handover(review=BLOCKED))
    scene = desk.scene
    everything = str([scene.pulls(), scene.reviews(opened.number), scene.messages(opened.branch)])
    assert "quantity" not in everything.lower()
    assert scene.pulls()[0].labels == ("darner",)


def test_what_the_rules_refuse_never_reaches_the_forge(new_desk):
    desk = new_desk(private=False)
    given, writes = desk.handover(), desk.scene.faults.writes
    elsewhere = replace(given.verdict, proof=replace(given.verdict.proof, tree="b" * 40))
    refused = [
        desk.publish(desk.handover({"till/cart.py": f'KEY = "{SECRET}"\n'})),
        desk.publish(desk.handover({"till/cart.py": 'OWNER = "jo@customer.org"\n'})),
        desk.publish(desk.handover(privileged_on("push"))),
        desk.publish(given, rules=PatchRules(denied_paths=("till/**",))),
        desk.publish(given, repository_id="another"),
        desk.publish(replace(given, base="c" * 40)),
        desk.publish(replace(given, production_branch="gone")),
        desk.publish(replace(given, verdict=elsewhere)),
    ]
    assert [skipped.code for skipped in refused] == [
        *("possible_credential", "possible_personal_data", "patch_rejected", "patch_rejected"),
        *("repository_changed", "base_moved", "base_moved", "base_moved"),
    ]
    assert all(skipped.remedy for skipped in refused)
    assert desk.scene.faults.writes == writes


def test_a_fix_that_darner_would_merge_needs_a_title_that_passes(new_desk):
    rules = '{"rules": {"type-enum": [2, "always", ["feat"]]}}'
    desk = new_desk({".commitlintrc.json": rules})
    assert desk.publish(may_merge=True).code == "convention_unsatisfiable"
    assert [hold.code for hold in desk.publish().holds] == ["commit_convention"]
    held_anyway = replace(desk.handover(), run_id="2", review=BLOCKED, subject=Subject("2"))
    assert desk.publish(held_anyway, may_merge=True).holds[0].code == "commit_convention"


def test_lost_access_ends_in_its_code(desk):
    given = desk.handover()
    desk.scene.revoke()
    assert desk.publish(given).code == "access_lost"


@pytest.mark.parametrize("new_scene", ["gitea"], indirect=True)
def test_a_reader_is_told_that_it_may_not_push(desk):
    desk.scene.add_collaborator(desk.scene.darner, "read")
    assert desk.publish().code == "permission_missing"


def test_a_persons_work_is_neither_doubled_nor_overwritten(desk):
    scene = desk.scene
    number = scene.open_issue("Totals crash")
    given = desk.handover(subject=Subject(forge_issue=number))
    scene.push("mine", {"NEWS": "Mine.\n"})
    theirs = scene.open_pull("mine", "Default the quantity", f"Closes #{number}")
    assert desk.publish(given).code == "already_addressed"
    scene.close(theirs)
    opened = desk.publish(given)
    scene.close(opened.number)
    tip = scene.push(opened.branch, {"NEWS": "Taken over.\n"})
    assert desk.publish(given).code == "branch_moved"
    assert scene.branches()[opened.branch] == tip


def test_an_owner_opens_a_held_fix_past_exactly_the_jobs_that_they_read(new_desk):
    desk = new_desk(privileged_on("pull_request_target"))
    given = desk.handover()
    held = desk.publish(given).held_workflows
    assert [(job.source, job.path, job.job) for job in held.jobs] == [("main", WORKFLOW, "preview")]
    desk.scene.push("main", {"NEWS": "No job changed.\n"})
    again = desk.publish(given, trust=Trust(jobs_read=held.jobs_sha256))
    assert again.code == "ungated_workflows" and is_untouched(desk.scene)
    assert again.held_workflows == read_held_workflows(desk.to, Terms(), "main", given.base)
    opened = desk.publish(given, trust=Trust(jobs_read=again.held_workflows.jobs_sha256))
    assert opened.ungated_workflows == held.jobs
    assert "The owner read this fix" in desk.scene.pulls()[0].body
    assert desk.start_ci(opened).outcome == "held"
    allowed = Trust(allow_ungated_workflows=True)
    assert desk.revise(opened, replace(given, time=1), trust=allowed).code == "ungated_workflows"


def test_the_default_branchs_workflows_count_for_a_fix_to_another(desk):
    desk.scene.push("live", {"NEWS": "Deployed.\n"})
    desk.scene.push("main", privileged_on("issue_comment"))
    given = desk.handover(on="live", production_branch="live")
    [job] = desk.publish(given).held_workflows.jobs
    opened = desk.publish(given, trust=Trust(trusted_jobs=(job.sha256,)))
    assert (job.source, opened.base_branch, opened.holds) == ("main", "live", ())
