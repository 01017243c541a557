"""The snapshot of a pull request that would merge. A test spoils one fact."""

from dataclasses import replace

from darner.records.base_branch import BaseBranch, MergeMethod, RequiredCheck
from darner.records.checks import ACTIONS, Check, Checks, CheckState
from darner.records.merging import (
    MergeRecord,
    MergeSettings,
    MergeSnapshot,
    Progress,
    Proved,
    Provenance,
    Reading,
)
from darner.records.proof import ProofStatus
from darner.records.pulls import Mergeability, Person, PullCommit, PullRequest, PullState, Standing
from darner.records.review import ReviewVerdict
from darner.records.source import Origin
from darner.records.statuses import Autonomy, Channel, IssueSource

# A Monday, at 12:00 UTC.
NOW = 1_799_064_000
BASE, FIRST, JUDGED, OTHER = (letter * 40 for letter in "abcd")
APP = 15368
MESSAGE = "fix: count a missing quantity as one\n\nDarner-Proof: reproduced\n"
SKIPPING = PullCommit(FIRST, (BASE,), f"{MESSAGE}Darner-CI: [skip ci]\n")
CLEAN = PullCommit(JUDGED, (BASE,), MESSAGE)
ON_TOP = (SKIPPING, PullCommit(JUDGED, (FIRST,), "fix: count it\n\nThis starts CI.\n"))
PROVENANCE = Provenance(IssueSource.RUNTIME, Channel.SDK, Origin.PUSH, public=False)
SETTINGS = MergeSettings(enabled=True, autonomy=Autonomy.MERGE)


def check(state="passed", name="test", reporter=ACTIONS, app_id=APP):
    return Check(name, reporter, CheckState(state), app_id=app_id)


def mergeable():
    fix = MergeRecord(
        repository_id="1",
        number=7,
        branch="darner/count",
        base_branch="main",
        opened_at=NOW - 900,
        opened_to_merge=True,
        provenance=PROVENANCE,
        paths=("till/cart.py", "tests/test_cart.py"),
        commits=(FIRST, JUDGED),
        judged=JUDGED,
        proved=Proved(BASE, ProofStatus.REPRODUCED),
        review=ReviewVerdict.PASSED,
        ci=Progress.DONE,
        ci_started_at=NOW - 600,
        ci_commit_seen=True,
    )
    pull = PullRequest(
        *(7, "", "fix: count a missing quantity as one", "It crashed.", Person("darner")),
        head_branch=fix.branch,
        same_repository=True,
        state=PullState.OPEN,
        draft=False,
        head_commit=JUDGED,
        base_branch="main",
        base_commit=BASE,
        labels=("darner",),
        change_requested=False,
        merged_at=None,
        merge_commit=None,
    )
    base = BaseBranch("1", BASE, tuple(MergeMethod), (RequiredCheck("test", APP),), private=True)
    reading = Reading(Standing(pull, (CLEAN,), Mergeability.CLEAN), base, Checks((check(),)))
    return MergeSnapshot(fix, SETTINGS, reading, NOW)


def spoil(snapshot, facts):
    """Each key is a dotted path, which may start at any part of the reading."""
    for path, value in facts.items():
        first = path.partition(".")[0]
        above = {"pull": "forge.standing.", **dict.fromkeys(Reading.__match_args__, "forge.")}
        snapshot = _with(snapshot, (above.get(first, "") + path).split("."), value)
    return snapshot


def _with(record, names, value):
    name, *rest = names
    return replace(record, **{name: _with(getattr(record, name), rest, value) if rest else value})


BEFORE_CI = {
    "fix.commits": (FIRST,),
    "fix.judged": FIRST,
    "fix.ci": Progress.NONE,
    "fix.ci_started_at": None,
    "pull.head_commit": FIRST,
    "standing.commits": (SKIPPING,),
    "checks.found": (),
}
