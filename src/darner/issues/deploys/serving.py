"""Which deployment threw an error."""

from collections.abc import Sequence

from darner.git.releases import hash_in_release
from darner.records.deployment import Deployment, DeploymentStatus, Doubt, Verification
from darner.records.source import (
    Origin,
    SourceCode,
    SourceCommit,
    SourcePending,
    SourceUnavailable,
)
from darner.records.times import HOUR, MINUTE

# A deployment serves for a few seconds before its pipeline says so.
GOING_LIVE = 5
LONGEST_WAIT = 10 * MINUTE
# A rollout older than this is taken to have lost its pipeline, and is not waited for.
LONGEST_ROLLOUT = HOUR
_ASK_AGAIN = 10


def attribute(
    reported: Sequence[Deployment],
    seen_at: float,
    release: str | None,
    waiting_since: float,
    now: float,
) -> Deployment | SourcePending | SourceUnavailable | None:
    """`reported` are those of the error's resource and environment. None if none was serving."""
    named = [one for one in reported if is_named(one, release)]
    if named and all(_same_code(one, named[0]) for one in named):
        return _serving(named, seen_at) or max(named, key=lambda one: one.started_at)
    # A release that is used for several commits, such as "1.0.0", settles nothing.
    serving = _serving(reported, seen_at)
    rivals = [
        one
        for one in reported
        if _was_going_live(one, seen_at)
        and not (serving and (_same_code(one, serving) or _overtaken(one, serving)))
    ]
    if not rivals:
        return serving
    if now < (deadline := _deadline(rivals, seen_at, waiting_since)):
        return SourcePending(min(now + _ASK_AGAIN, deadline))
    return SourceUnavailable(SourceCode.DEPLOYMENT_UNATTRIBUTED)


def source_in(one: Deployment, link_id: str) -> SourceCommit | SourceUnavailable:
    if not one.commit_sha:
        return SourceUnavailable(SourceCode.NO_COMMIT, one.id)
    if one.link_id not in (None, link_id):
        return SourceUnavailable(SourceCode.OTHER_REPOSITORY, one.id)
    if one.doubt in (Doubt.UNCOMMITTED_CHANGES, Doubt.FILES_DIFFER):
        return SourceUnavailable(SourceCode.UNCOMMITTED_CHANGES, one.id)
    if not (origin := origin_of(one)):
        return SourceUnavailable(SourceCode.UNVERIFIED_COMMIT, one.id)
    return SourceCommit(one.commit_sha, origin, one.id)


def origin_of(one: Deployment) -> Origin | None:
    if one.verification is Verification.FILES:
        return Origin.PUSH if one.trusted else Origin.CLIENT_REPORTED
    is_on_branch = one.verification is Verification.REPOSITORY
    return Origin.CLIENT_REPORTED_REPOSITORY if is_on_branch else None


def is_named(one: Deployment, release: str | None) -> bool:
    start = hash_in_release(release)
    by_commit = bool(start and one.commit_sha and one.commit_sha.startswith(start))
    return by_commit or (release is not None and one.release == release)


def _same_code(one: Deployment, other: Deployment) -> bool:
    if one.id == other.id or (one.code_tree and one.code_tree == other.code_tree):
        return True
    altered = any(each.dirty or each.doubt is Doubt.FILES_DIFFER for each in (one, other))
    return bool(one.commit_sha) and one.commit_sha == other.commit_sha and not altered


def _serving(reported: Sequence[Deployment], time: float) -> Deployment | None:
    live = [one for one in reported if one.status is DeploymentStatus.LIVE]
    serving = [one for one in live if (one.finished_at or 0) - GOING_LIVE <= time]
    return max(serving, key=lambda one: one.finished_at or 0, default=None)


def _was_going_live(one: Deployment, time: float) -> bool:
    """One that failed is taken never to have served, unless the event's release says it did."""
    if one.status is DeploymentStatus.FAILED or time < one.started_at:
        return False
    return one.finished_at is None or time < one.finished_at - GOING_LIVE


def _overtaken(one: Deployment, serving: Deployment) -> bool:
    return one.finished_at is None and one.started_at < serving.started_at


def _deadline(rivals: Sequence[Deployment], seen_at: float, waiting_since: float) -> float:
    """A run waits for a rollout to end, and then for the error to recur."""
    waits = [
        one.started_at + LONGEST_ROLLOUT if one.finished_at is None else seen_at + LONGEST_WAIT
        for one in rivals
    ]
    return min(max(waits), waiting_since + LONGEST_WAIT)
