"""Which changes of the settings give darner more power, and so take the owner in person."""

from collections.abc import Collection

from darner.projects.settings import CodeQuality, FixRequests, MergeSchedule, Settings
from darner.records.review import Severity
from darner.records.statuses import Autonomy, Publication


def trusts_repository(before: Settings, after: Settings) -> bool:
    """Whether the change grants something that holds for the linked repository alone."""
    under_merge = after.autonomy is Autonomy.MERGE and (
        before.autonomy is not Autonomy.MERGE
        or after.enabled > before.enabled
        or after.merges > before.merges
        or after.merge_policy != before.merge_policy
    )
    return (
        under_merge
        or after.allow_ungated_workflows > before.allow_ungated_workflows
        or _adds(before.trusted_jobs, after.trusted_jobs)
        or _adds(before.trusted_ci, after.trusted_ci)
        or after.code_quality.enabled > before.code_quality.enabled
        or after.review_fixes.enabled > before.review_fixes.enabled
        or after.review_fixes.allow_commit > before.review_fixes.allow_commit
    )


def widens(before: Settings, after: Settings) -> bool:
    return (
        trusts_repository(before, after)
        or _adds(before.environments, after.environments)
        or _adds(after.merge_policy.human_review_paths, before.merge_policy.human_review_paths)
        or _loosens_patches(before, after)
        or _opens_hours(before.merge_schedule, after.merge_schedule)
        or _takes_more_requests(before.fix_requests, after.fix_requests)
        or _scans_more(before.code_quality, after.code_quality)
        or after.reviews.allow_command > before.reviews.allow_command
        or after.reviews.daily_per_repository > before.reviews.daily_per_repository
        or [*Publication].index(after.publication) > [*Publication].index(before.publication)
        or after.max_open_pull_requests > before.max_open_pull_requests
        or after.sandbox.network > before.sandbox.network
        or _allows_more(before.sandbox.hosts, after.sandbox.hosts)
        # Even the first host can widen, since only a named one may be private.
        or _adds(before.sandbox.hosts, after.sandbox.hosts)
    )


def _loosens_patches(before: Settings, after: Settings) -> bool:
    old, new = before.patch_policy, after.patch_policy
    return (
        new.max_files > old.max_files
        or new.max_lines > old.max_lines
        or new.allow_lock_files > old.allow_lock_files
        or _allows_more(old.allowed_paths, new.allowed_paths)
        or _adds(new.denied_paths, old.denied_paths)
    )


def _opens_hours(old: MergeSchedule, new: MergeSchedule) -> bool:
    """A freeze never does, and nor do the first windows."""
    is_moved = (old.windows, old.time_zone) != (new.windows, new.time_zone)
    return new.schedule.frozen_until < old.schedule.frozen_until or (is_moved and bool(old.windows))


def _takes_more_requests(old: FixRequests, new: FixRequests) -> bool:
    return (
        new.allow_command > old.allow_command
        or _adds(old.trigger_labels, new.trigger_labels)
        or new.daily_per_repository > old.daily_per_repository
        or new.daily_per_issue > old.daily_per_issue
    )


def _scans_more(old: CodeQuality, new: CodeQuality) -> bool:
    return (
        [*Severity].index(new.min_severity) < [*Severity].index(old.min_severity)
        or new.findings_per_month > old.findings_per_month
        or new.max_open_pull_requests > old.max_open_pull_requests
        or new.daily_cost_usd > old.daily_cost_usd
    )


def _adds(old: Collection[str], new: Collection[str]) -> bool:
    return not set(new) <= set(old)


def _allows_more(old: Collection[str], new: Collection[str]) -> bool:
    """For a list that allows everything while it is empty."""
    return bool(old) and (not new or _adds(old, new))
