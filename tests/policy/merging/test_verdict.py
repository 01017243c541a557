import math
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from darner.policy.merging.decisions import (
    Dequeue,
    Done,
    Enqueue,
    Held,
    Merge,
    Merged,
    ProveAgain,
    StartCi,
    Stopped,
    Wait,
)
from darner.policy.merging.holds import rules_against_ci
from darner.policy.merging.memory import remember
from darner.policy.merging.verdict import decide_merge
from darner.records.base_branch import MergeMethod, MergeQueue, RequiredCheck
from darner.records.holds import HoldCode, hold
from darner.records.merging import MergeRecord, Progress, Schedule, Unread, Window
from darner.records.proof import ProofStatus, SuspicionCode
from darner.records.pulls import Mergeability, Merger, PullCommit, PullState, QueuePlace
from darner.records.review import QuestionKind, ReviewVerdict
from darner.records.source import Origin
from darner.records.statuses import Autonomy, Channel, IssueSource
from darner.records.stops import MergeStop
from darner.records.storing import from_document, to_document
from darner.records.times import DAY, HOUR, MINUTE
from tests.kit.merges import (
    BASE,
    BEFORE_CI,
    CLEAN,
    FIRST,
    JUDGED,
    NOW,
    ON_TOP,
    OTHER,
    SKIPPING,
    check,
    mergeable,
    spoil,
)

QUEUE = {"base.queue": MergeQueue()}
QUEUED = QUEUE | {"fix.queued": Progress.DONE, "standing.queue": QueuePlace.DARNERS}
PENDING = {"checks.found": (check("pending"),)}
PAUSED = {"settings.paused": True}
FROZEN = {"settings.schedule": Schedule(frozen_until=math.inf)}
EVENINGS = {"settings.schedule": Schedule((Window(tuple(range(7)), 18, 20),))}
# The patch rules, the review, the gate and the lineage give these before the verdict is asked.
STANDING = [
    *("sensitive_path", "risky_change", "commit_convention", "no_test", "review_unresolved"),
    *("review_notes", "choices_to_confirm", "interrupted", "draft", "ungated_workflows"),
    *("lineage_undoes_parent", "lineage_cap", "lineage_held", "recent_regressions"),
    "earlier_fix_reverted",
    "issue_closed",
    *map(str, QuestionKind),
]
HOLDS = [
    *((code, {"fix.holds": (hold(HoldCode(code)),)}) for code in STANDING),
    ("path", {"settings.human_review_paths": ("TILL/**",)}),
    ("unproven", {"fix.proved.status": ProofStatus.FAILS_BEFORE}),
    ("unproven", {"fix.proved.status": ProofStatus.REFUTED}),
    *(("unproven", {"fix.proved.suspicions": (code,)}) for code in SuspicionCode),
    ("unproven", {"fix.proofs_repeated": 20, "base.tip": OTHER}),
    ("public_source", {"fix.provenance.public": True}),
    ("public_repository", {"base.private": False}),
    ("client_reported_commit", {"fix.provenance.origin": Origin.CLIENT_REPORTED}),
    ("client_reported_commit", {"fix.provenance.origin": Origin.CLIENT_REPORTED_REPOSITORY}),
    ("person_merges", {"fix.provenance.origin": Origin.REPOSITORY}),
    ("person_merges", {"fix.provenance.channel": Channel.LOG}),
    ("person_merges unproven", {"fix.provenance.source": IssueSource.REPORT}),
    ("person_merges unproven", {"fix.provenance.source": IssueSource.CODE_QUALITY}),
    ("person_merges", {"fix.revised": True}),
    ("person_merges", {"fix.opened_to_merge": False}),
    ("label", {"pull.labels": ("Needs-Human-Review",)}),
    ("changes_requested", {"pull.change_requested": True}),
    ("person_commits", {"pull.head_commit": OTHER}),
    ("person_commits", {"standing.commits": (PullCommit(OTHER, (BASE,), "Mine"), CLEAN)}),
    ("no_checks", {"checks.found": ()}),
    ("required_check_skipped", {"checks.found": (check("skipped"),)}),
    ("required_check_skipped", {"checks.found": (check("neutral"), check())}),
    ("no_required_checks", {"base.required_checks": ()}),
    ("repository_requires_approval", {"base.required_approvals": 1}),
    ("rules_bypass", {"base.darner_can_bypass": True}),
    ("unchecked_rules", {"base.unchecked": ("a_rule_from_next_year",)}),
    ("unchecked_rules", {"base.whole": False}),
    ("ci_outside_actions", {"checks.found": (check(reporter="other-ci[bot]"),)}),
]
STOPS = [
    ("handed_off", {"pull.state": PullState.CLOSED}),
    ("handed_off", {"pull.draft": True}),
    ("handed_off", {"pull.base_branch": "release"}),
    ("review_unresolved", {"fix.review": ReviewVerdict.BLOCKED}),
    ("settings_changed", {"settings.enabled": False}),
    ("settings_changed", {"settings.autonomy": Autonomy.OPEN_PR}),
    ("settings_changed", {"settings.allowed_since": NOW - 1}),
    ("checks_failed", {"checks.found": (check("failed"), check())}),
    ("checks_failed", {"checks.found": (check(), check("cancelled", "optional"))}),
    ("checks_failed", {"checks.found": (check("skipped"), check("failed", "build"))}),
    ("checks_timed_out", PENDING),
    ("checks_timed_out", {"checks.found": (check(), check("pending", "optional"))}),
    ("checks_timed_out", {"checks.found": (check(app_id=1),)}),
    ("checks_timed_out", {"checks.found": (check(app_id=None),)}),
    ("blocked_by_rules", {"standing.mergeability": Mergeability.BLOCKED}),
    ("blocked_by_rules", {"standing.mergeability": Mergeability.UNSTABLE}),
    ("blocked_by_rules", {"fix.refusals": 10}),
    ("blocked_by_rules", {"base.methods": ()}),
    ("not_mergeable", {"standing.mergeability": Mergeability.CONFLICT}),
    ("not_mergeable", {"standing.mergeability": Mergeability.UNKNOWN}),
    ("branch_behind", {"base.requires_up_to_date": True, "base.tip": OTHER}),
    ("branch_behind", {"standing.mergeability": Mergeability.BEHIND}),
    ("removed_from_queue", {"fix.queued": Progress.DONE}),
    ("removed_from_queue", {"standing.queue": QueuePlace.REMOVED}),
    ("reads_failed", {"forge": Unread()}),
    ("unreadable", {"standing.partial": ("reviews",)}),
    ("unreadable", {"checks.whole": False}),
    ("unreadable", {"standing.commits": ()}),
    ("permission_missing", {"forge": Unread(MergeStop.PERMISSION_MISSING)}),
    ("repository_changed", {"forge": Unread(MergeStop.REPOSITORY_CHANGED)}),
    ("repository_changed", {"base.repository_id": "2"}),
    ("paused_too_long", PAUSED),
    ("cancelled", {"fix.stop": MergeStop.CANCELLED}),
    ("request_rejected", {"fix.stop": MergeStop.REQUEST_REJECTED}),
    ("already_fixed", {"fix.stop": MergeStop.ALREADY_FIXED}),
    ("ci_start_commit_mismatch", {"pull.head_commit": FIRST, "fix.ci_commit_seen": False}),
    ("branch_refused", {"pull.head_branch": "main"}),
    ("branch_refused", {"pull.same_repository": False}),
    ("head_unverified", {"pull.head_commit": FIRST}),
    ("head_unverified", {"fix.commits": (FIRST, JUDGED, OTHER)}),
    ("checks_not_started", {"standing.commits": (replace(CLEAN, message="fix: a [no ci]"),)}),
    ("queue_carries_ci_skip", QUEUE | {"pull.title": "fix: it [SKIP CI]"}),
    ("queue_carries_ci_skip", QUEUE | {"pull.body": "Text.\n\n\nskip-checks: true"}),
    ("queue_carries_ci_skip", QUEUE | {"standing.commits": ON_TOP}),
    (
        "merge_carries_ci_skip",
        {"standing.commits": ON_TOP, "base.methods": (MergeMethod.MERGE, MergeMethod.REBASE)},
    ),
]
BAD = [facts for _, facts in HOLDS + STOPS] + [FROZEN, EVENINGS, {"base.tip": OTHER}]
HARMLESS = [
    {"pull.labels": ("bug",)},
    {"base.methods": (MergeMethod.MERGE,)},
    {"base.requires_up_to_date": True},
    {"checks.found": (check(), check("skipped", "optional"))},
    {"settings.human_review_paths": ("db/**",)},
    {"fix.provenance.channel": Channel.SENTRY},
    QUEUE,
]


def decide(*facts):
    return decide_merge(spoilt(*facts))


def spoilt(*facts):
    merged = {path: value for some in facts for path, value in some.items()}
    # An unread forge has no parts to spoil.
    return spoil(mergeable(), dict(sorted(merged.items(), key=lambda fact: fact[0] == "forge")))


def waited(snapshot, seconds=30 * DAY):
    """Follows each wait for that long. Gives the last decision, and its snapshot."""
    end = snapshot.now + seconds
    while isinstance(decision := decide_merge(snapshot), Wait) and snapshot.now < end:
        assert decision.until > snapshot.now
        fix = remember(snapshot, decision)
        snapshot = replace(snapshot, fix=fix, now=min(decision.until, end))
    return decision, snapshot


def codes(decision):
    return [one.code for one in decision.holds]


def test_a_clean_fix_is_squashed_with_its_own_words():
    assert vars(decide().landing) == {
        "commit": JUDGED,
        "method": "squash",
        "title": "fix: count a missing quantity as one (#7)",
        "body": "Darner-Proof: reproduced",
    }


@pytest.mark.parametrize(("expected", "facts"), HOLDS, ids=[code for code, _ in HOLDS])
def test_one_spoilt_fact_holds_the_fix(expected, facts):
    decision, _ = waited(spoilt(facts))
    assert codes(decision) == expected.split()
    assert all(one.question for one in decision.holds)


@pytest.mark.parametrize(("expected", "facts"), STOPS, ids=[code for code, _ in STOPS])
def test_one_spoilt_fact_stops_the_fix(expected, facts):
    assert waited(spoilt(facts))[0] == Stopped(MergeStop(expected))


def test_every_code_has_a_spoilt_fact():
    assert {code for some, _ in HOLDS for code in some.split()} == set(HoldCode)
    assert {code for code, _ in STOPS} == set(MergeStop)


@given(st.lists(st.sampled_from(HARMLESS)), st.lists(st.sampled_from(BAD), min_size=1, max_size=3))
def test_nothing_makes_up_for_a_worse_fact(harmless, bad):
    assert isinstance(decide(*harmless), Merge | Enqueue)
    # Those that are only bad without a queue.
    if any("standing.mergeability" in facts or "base.methods" in facts for facts in bad):
        harmless = [facts for facts in harmless if facts is not QUEUE]
        bad = [facts for facts in bad if "base.queue" not in facts] or bad[:1]
    assert not isinstance(decide(*harmless, *bad), Merge | Enqueue)


def test_no_two_worse_facts_cancel_out():
    pairs = ((one, other) for one in BAD for other in BAD)
    assert [pair for pair in pairs if isinstance(decide(*pair), Merge | Enqueue)] == []


ids = st.sampled_from([FIRST, JUDGED, JUDGED, JUDGED, OTHER])


@given(ids, ids, st.lists(ids, min_size=1, max_size=3), st.lists(ids, max_size=2), st.booleans())
def test_only_the_judged_commit_ever_merges(head, judged, pushed, listed, has_queue):
    commits = tuple(replace(CLEAN, id=commit) for commit in listed)
    facts = {"pull.head_commit": head, "fix.judged": judged, "fix.commits": tuple(pushed)}
    decision = decide(facts, {"standing.commits": commits}, QUEUE if has_queue else {})
    is_sound = head == judged == pushed[-1] and head in listed and set(listed) <= set(pushed)
    assert isinstance(decision, Merge | Enqueue) == is_sound
    if is_sound:
        assert (decision if has_queue else decision.landing).commit == judged


words = st.sampled_from(["", "plain", "[skip ci]", "[CI_SKIP]", "***NO_CI***", "[skip\nci]"])


@given(words, words, words, st.sets(st.sampled_from(MergeMethod), min_size=1))
def test_no_skip_is_among_the_words_that_land(title, body, below, methods):
    commits = (replace(SKIPPING, message=f"fix: it\n\n{below}"), ON_TOP[1])
    texts = {"pull.title": f"fix: {title}", "pull.body": body, "standing.commits": commits}
    decision = decide(texts, {"base.methods": tuple(methods)})
    if isinstance(decision, Merge):
        landing = decision.landing
        landed = landing.title + landing.body + ("" if landing.method == "squash" else below)
        assert landing.method in methods
        assert "skip" not in landed.lower() and "NO_CI" not in landed
        assert landing.body
    else:
        assert decision == Stopped(MergeStop.MERGE_CARRIES_CI_SKIP)
        assert MergeMethod.SQUASH not in methods or "\n" in below


def test_a_queue_that_drops_the_texts_may_take_a_skip_in_them():
    texts = {"standing.commits": ON_TOP, "pull.body": "[skip ci]"}
    assert decide(texts, {"base.queue": MergeQueue(False, False)}) == Enqueue(JUDGED)


def test_a_hold_gives_every_reason_at_once():
    facts = {"pull.change_requested": True, "base.darner_can_bypass": True}
    decision = decide(facts, {"fix.provenance.public": True})
    assert codes(decision) == ["public_source", "changes_requested", "rules_bypass"]


@pytest.mark.parametrize(
    ("facts", "may_start"),
    [
        ({"base.required_approvals": 1, "base.darner_can_bypass": True}, True),
        ({"base.unchecked": ("required_signatures",)}, True),
        ({"base.unchecked": ("required_signatures", "workflows")}, False),
        ({"base.whole": False}, False),
        ({"base.required_checks": ()}, False),
        ({"base.required_checks": (), "fix.opened_to_merge": False}, True),
        ({"fix.proved.status": ProofStatus.FAILS_BEFORE}, True),
        ({"fix.proved.status": ProofStatus.UNPROVEN}, False),
        ({"fix.proved.suspicions": (SuspicionCode.CHANGES_TEST_SETUP,)}, False),
        ({"fix.provenance.public": True}, False),
        ({"fix.revised": True, "standing.queue": QueuePlace.OTHERS}, False),
    ],
)
def test_a_held_fix_gets_ci_only_if_every_reason_is_about_merging(facts, may_start):
    assert decide(BEFORE_CI, facts).may_start_ci is may_start
    assert decide(facts).may_start_ci is False


def test_ci_starts_a_minute_after_the_opening_even_in_a_freeze():
    decision, at = waited(spoilt(BEFORE_CI, FROZEN, {"fix.opened_at": NOW}))
    assert (decision, at.now) == (StartCi(), NOW + MINUTE)


def test_a_new_head_is_looked_into_only_if_darner_was_starting_ci():
    moved = BEFORE_CI | {"pull.head_commit": JUDGED}
    assert decide(moved, {"fix.ci": Progress.ASKED}) == StartCi()
    assert codes(decide(moved)) == ["person_commits"]


def test_a_build_need_only_fail_before_its_fix():
    build = {"fix.provenance.source": IssueSource.BUILD, "fix.provenance.channel": Channel.DEPLOY}
    assert isinstance(decide(build, {"fix.proved.status": ProofStatus.FAILS_BEFORE}), Merge)


@pytest.mark.parametrize("name", ["Other-CI[bot]", "TEST"])
def test_an_outside_check_counts_once_it_or_its_reporter_is_trusted(name):
    outside = {"checks.found": (check(reporter="other-ci[bot]"),)}
    assert isinstance(decide(outside, {"settings.trusted_ci": (name,)}), Merge)


def test_a_pattern_requires_every_match_and_waits_for_late_ones():
    pattern = {"base.required_checks": (RequiredCheck("ci/{unit,lint}*", is_pattern=True),)}
    unit = check(name="ci/unit / py (push)")
    decision, at = waited(spoilt(pattern, {"checks.found": (unit,), "fix.ci_started_at": NOW}))
    assert isinstance(decision, Merge) and at.now >= NOW + 5 * MINUTE
    both = {"checks.found": (unit, check("skipped", "ci/lint"))}
    assert codes(decide(pattern, both)) == ["required_check_skipped"]


def test_a_moved_base_is_proved_again_once_nothing_else_is_awaited():
    assert decide({"base.tip": OTHER}) == decide({"base.tip": OTHER}, QUEUE) == ProveAgain(OTHER)
    assert decide({"base.tip": OTHER}, PENDING).reason == "checks"
    assert decide({"base.tip": OTHER}, QUEUED).reason == "queue"


def test_the_one_revision_comes_before_a_failed_check_stops_the_fix():
    failed = {"checks.found": (check("failed"),), "fix.may_revise": True}
    assert decide(failed).reason == "revision"
    assert waited(spoilt(failed))[0] == decide(failed, QUEUED) == Stopped(MergeStop.CHECKS_FAILED)


@pytest.mark.parametrize(
    ("facts", "limit"),
    [
        (PENDING, DAY),
        (PAUSED, 7 * DAY),
        ({"forge": Unread()}, DAY),
        ({"fix.queued": Progress.DONE, "forge": Unread()}, HOUR),
        ({"standing.mergeability": Mergeability.UNKNOWN}, 15 * MINUTE),
        # Two hours a day count.
        (PENDING | EVENINGS, 11 * DAY + 8 * HOUR),
    ],
)
def test_each_wait_has_its_limit(facts, limit):
    assert NOW + limit <= waited(spoilt(facts))[1].now <= NOW + limit + min(limit / 3, HOUR)


@pytest.mark.parametrize("barred", [PAUSED, FROZEN, PAUSED | FROZEN])
def test_a_pause_or_a_freeze_does_not_run_down_the_limit_on_checks(barred):
    _, at = waited(spoilt(PENDING), 20 * HOUR)
    _, at = waited(spoil(at, barred), 6 * DAY)
    decision, end = waited(replace(at, settings=mergeable().settings))
    assert decision == Stopped(MergeStop.CHECKS_TIMED_OUT)
    assert 3 * HOUR < end.now - at.now < 5 * HOUR


def test_a_freeze_does_not_run_down_the_limit_on_a_pause():
    assert waited(spoilt(PAUSED, FROZEN), 9 * DAY)[0].reason == "paused"


@pytest.mark.parametrize(
    ("barred", "reason"), [(PAUSED, "paused"), (FROZEN, "freeze"), (EVENINGS, "window")]
)
def test_a_fix_that_may_not_merge_now_leaves_the_queue_and_waits(barred, reason):
    assert decide(barred).reason == reason
    assert decide(barred, QUEUED) == decide(barred, QUEUED, {"forge": Unread()}) == Dequeue(reason)
    assert isinstance(decide(barred, QUEUE, {"standing.queue": QueuePlace.OTHERS}), Wait)


def test_a_fix_merges_as_its_window_opens_and_leaves_the_queue_as_it_shuts():
    decision, at = waited(spoilt(EVENINGS, QUEUE))
    assert (decision, at.now) == (Enqueue(JUDGED), NOW + 6 * HOUR)
    decision, at = waited(spoil(at, QUEUED))
    assert (decision, at.now) == (Dequeue("window"), NOW + 8 * HOUR)


@pytest.mark.parametrize(
    ("merger", "facts", "by_darner"),
    [
        (Merger.DARNER, {"settings.enabled": False}, True),
        (Merger.QUEUE, {"fix.queued": Progress.ASKED}, True),
        (Merger.QUEUE, {}, False),
        (Merger.OTHER, {"fix.queued": Progress.DONE}, False),
        (Merger.DARNER, {"pull.head_commit": OTHER}, False),
    ],
)
def test_who_merged(merger, facts, by_darner):
    merged = {"pull.state": PullState.MERGED, "standing.merged_by": merger}
    assert decide(merged, facts) == Merged(by_darner)


@given(st.sampled_from([facts for _, facts in HOLDS + STOPS]))
def test_held_and_stopped_are_final_though_the_fact_is_mended(facts):
    decision, at = waited(spoilt(facts))
    stored = from_document(to_document(remember(at, decision)), MergeRecord)
    mended = replace(mergeable(), fix=stored, now=at.now)
    assert isinstance(decision, Held | Stopped)
    assert decide_merge(mended) == decision
    assert decide_merge(spoil(mended, {"fix.due_at": None})) == Done()


def test_only_rulesets_that_went_unread_keep_ci_from_a_fix_that_a_person_merges():
    base = replace(mergeable().forge.base, whole=False)
    assert rules_against_ci(base) is None
    assert rules_against_ci(replace(base, rulesets_read=False)).code == "unchecked_rules"
