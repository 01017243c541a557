"""Reads what the merge verdict needs from the forge's API. It never runs git."""

from dataclasses import replace

from darner.forges.interface import (
    AccessLost,
    Forge,
    PermissionMissing,
    Rejected,
    Unavailable,
)
from darner.publishing.destination import Destination
from darner.records.checks import Checks, CheckState
from darner.records.merging import (
    MergeRecord,
    MergeSettings,
    MergeSnapshot,
    Progress,
    Reading,
    Unread,
)
from darner.records.stops import MergeStop


def read_snapshot(
    to: Destination, fix: MergeRecord, settings: MergeSettings, now: float
) -> MergeSnapshot:
    """A failure to read is part of the snapshot."""
    try:
        forge = _read(to.forge, fix) if fix.ended_at is None else Unread()
    except Unavailable as outage:
        forge = Unread(retry_after=outage.retry_after)
    except (AccessLost, PermissionMissing):
        forge = Unread(MergeStop.PERMISSION_MISSING)
    except Rejected:
        forge = Unread(MergeStop.UNREADABLE)
    return MergeSnapshot(fix, settings, forge, now)


def _read(forge: Forge, fix: MergeRecord) -> Reading | Unread:
    base = forge.merging.base_branch(fix.base_branch)
    if base.repository_id != fix.repository_id:
        return Unread(MergeStop.REPOSITORY_CHANGED)
    checks = forge.checks(fix.judged) if fix.ci is Progress.DONE else Checks(())
    # CI may share darner's account. Its passes then vouch for nothing, but the rest still count.
    counted = tuple(
        check
        for check in checks.found
        if check.state is not CheckState.PASSED or check.reporter != forge.own_login()
    )
    with_queue = base.queue is not None or fix.queued is not Progress.NONE
    if (standing := forge.merging.standing(fix.number, with_queue=with_queue)) is None:
        return Unread(MergeStop.HANDED_OFF)
    return Reading(standing, base, replace(checks, found=counted))
