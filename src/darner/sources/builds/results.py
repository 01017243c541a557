"""What CI's results on the production branch's head mean, given what was known before."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from darner.records.checks import ACTIONS, Check, Checks, CheckState

_MAX_CHECKS = 200
_BUILDS = re.compile(r"build|compil|test|lint|type|tsc", re.IGNORECASE)
_OTHER_WORK = re.compile(
    r"deploy|release|publish|rollout|promote|notif|upload|coverage|codecov|coveralls|dependabot"
    r"|renovate|sonar|snyk|codeql|audit|stale|label",
    re.IGNORECASE,
)
_CUT_SHORT = re.compile(
    r"cancell?ed|lost communication|shutdown signal|runner .{0,60}(?:lost|offline)|no space left"
    r"|timed out|not acquired|spending limit|infrastructure fail|out of (?:credits|memory)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Streak:
    """A check's failures in a row: the commits of the first and the latest, and their issue."""

    since: str
    latest: str
    issue_id: str


@dataclass(frozen=True)
class CiRecord:
    """By a check's name: the commit where it last passed, and how long it has failed.

    `seen` is a digest of the results that were last read.
    """

    passed: dict[str, str] = field(default_factory=dict)
    failing: dict[str, Streak] = field(default_factory=dict)
    seen: str = ""


def blames_code(check: Check) -> bool:
    """False for a job that does other work, and for one that its runner cut short."""
    # A workflow's name comes before its job's, and is often "Build and deploy".
    name = check.name.rpartition(" / ")[2]
    if _OTHER_WORK.search(name) and not _BUILDS.search(name):
        return False
    return not _CUT_SHORT.search(check.summary[:300])


def is_trusted(check: Check, trusted_ci: Iterable[str]) -> bool:
    """By its reporter alone: whoever can post a status can give it any name."""
    return check.reporter == ACTIONS or check.reporter.lower() in map(str.lower, trusted_ci)


def new_failures(known: CiRecord, checks: Checks, head: str) -> dict[str, list[Check]]:
    """By the commit at which each began to fail. Checks that began together are one failure."""
    found: dict[str, list[Check]] = {}
    for check in checks.found[:_MAX_CHECKS]:
        streak = known.failing.get(check.name)
        is_new = not (streak and streak.latest == head)
        if check.state is CheckState.FAILED and is_new and blames_code(check):
            found.setdefault(streak.since if streak else head, []).append(check)
    return found


def with_results(
    known: CiRecord, checks: Checks, head: str, failed: dict[str, Streak]
) -> tuple[CiRecord, set[str]]:
    """What is known now, and the issues of which no check fails any more."""
    # Two checks can share a name, and then both must pass.
    unsettled = (CheckState.FAILED, CheckState.PENDING, CheckState.CANCELLED)
    passed = {check.name for check in checks.found if check.state is CheckState.PASSED}
    passed -= {check.name for check in checks.found if check.state in unsettled}
    failing = {name: one for name, one in (known.failing | failed).items() if name not in passed}
    older = [each for each in known.passed.items() if each[0] not in passed]
    good = [*older, *((name, head) for name in sorted(passed))]
    mended = {one.issue_id for one in known.failing.values()}
    mended -= {one.issue_id for one in failing.values()}
    return CiRecord(dict(good[-_MAX_CHECKS:]), dict([*failing.items()][-_MAX_CHECKS:])), mended
