"""Whether a pull request is reviewed, and whether a review's findings are fixed."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from darner.git.branches import PREFIX
from darner.projects.settings import Settings
from darner.records.codes import Code
from darner.records.failures import FailureCode
from darner.records.pulls import Delivery, PullRequest, PullState
from darner.records.statuses import RunTrigger
from darner.sources.review.codes import FixCode, ReviewCode

MAX_FINDINGS = 20


class ReviewStatus(StrEnum):
    QUEUED = "queued"
    SCANNING = "scanning"
    PUBLISHING = "publishing"
    PUBLISHED = "published"
    NOT_ELIGIBLE = "not_eligible"
    FAILED = "failed"


UNDER_WAY = (ReviewStatus.QUEUED, ReviewStatus.SCANNING, ReviewStatus.PUBLISHING)


@dataclass(frozen=True, kw_only=True)
class ReviewStanding:
    """`recent_reviews` are the repository's in the last 24 hours, without refused requests."""

    settings: Settings
    trigger: RunTrigger
    pull: PullRequest
    reviewed_elsewhere: bool = False
    recent_reviews: int = 0
    has_model: bool = True
    has_budget: bool = True


def why_no_review(standing: ReviewStanding) -> Code | None:
    rules, is_command = standing.settings.reviews, standing.trigger is RunTrigger.COMMAND
    return _first(
        {
            ReviewCode.DARNER_DISABLED: not standing.settings.enabled,
            ReviewCode.COMMAND_OFF: is_command and not rules.allow_command,
            ReviewCode.PULL_NOT_OPEN: standing.pull.state is not PullState.OPEN,
            ReviewCode.REVIEWED_ELSEWHERE: standing.reviewed_elsewhere,
            ReviewCode.DAILY_LIMIT: standing.recent_reviews >= rules.daily_per_repository,
            ReviewCode.NO_MODEL: not standing.has_model,
            ReviewCode.NO_BUDGET: not standing.has_budget,
        }
    )


def why_outdated(pull: PullRequest, reviewed: str) -> Code | None:
    return _first(
        {
            ReviewCode.PULL_NOT_OPEN: pull.state is not PullState.OPEN,
            ReviewCode.HEAD_MOVED: pull.head_commit != reviewed,
        }
    )


@dataclass(frozen=True)
class LiveFix:
    """One that is under way, or whose pull request is open."""

    run_id: str
    delivery: Delivery
    finding_ids: tuple[str, ...]
    started_by: str | None = None
    in_progress: bool = True


@dataclass(frozen=True, kw_only=True)
class FixStanding:
    """`findings` are ids, most severe first. `reviewed` is the commit that the review read."""

    settings: Settings
    pull: PullRequest
    reviewed: str
    production_branch: str
    findings: Sequence[str]
    withheld: Collection[str] = ()
    fixes: Sequence[LiveFix] = ()
    signed_off: bool = True
    is_linked: bool = True
    is_published: bool = True
    is_maintainer: bool = True
    has_forge_login: bool = True
    has_model: bool = True
    has_sandbox: bool = True
    has_budget: bool = True


def why_no_fix(standing: FixStanding, delivery: Delivery, asked: Sequence[str] = ()) -> Code | None:
    """With none `asked`, for all that are left. Whether the person can push is asked after this."""
    rules, pull = standing.settings.review_fixes, standing.pull
    is_commit, branch = delivery is Delivery.COMMIT, pull.head_branch
    is_reserved = branch == standing.production_branch or branch.startswith(f"{PREFIX}/")
    others = {fix.delivery for fix in standing.fixes if fix.in_progress}
    of_project: dict[Code, bool] = {
        FixCode.NO_SIGN_OFF: not standing.signed_off,
        FixCode.FIXES_OFF: not rules.enabled,
        ReviewCode.DARNER_DISABLED: not standing.settings.enabled,
        ReviewCode.REPOSITORY_CHANGED: not standing.is_linked,
        FixCode.NOT_PUBLISHED: not standing.is_published,
        FixCode.FORK: not pull.same_repository,
    }
    of_request: dict[Code, bool] = {
        FixCode.NOT_MAINTAINER: not standing.is_maintainer,
        FixCode.NO_FORGE_SIGN_IN: not standing.has_forge_login,
        FixCode.NOTHING_TO_FIX: not chosen(standing, asked),
        FixCode.COMMIT_OFF: is_commit and not rules.allow_commit,
        FixCode.RESERVED_BRANCH: is_commit and is_reserved,
        FixCode.BRANCH_BUSY: bool(others) and Delivery.COMMIT in {delivery, *others},
        ReviewCode.NO_MODEL: not standing.has_model,
        FailureCode.NO_SANDBOX: not standing.has_sandbox,
        ReviewCode.NO_BUDGET: not standing.has_budget,
    }
    return (
        _first(of_project)
        or why_outdated(pull, standing.reviewed)
        or next(filter(None, (why_unfixable(standing, one) for one in asked)), None)
        or _first(of_request)
    )


def why_unfixable(standing: FixStanding, finding_id: str) -> Code | None:
    return _first(
        {
            FixCode.WITHHELD: finding_id in standing.withheld,
            FixCode.ALREADY_FIXING: any(finding_id in fix.finding_ids for fix in standing.fixes),
        }
    )


def chosen(standing: FixStanding, asked: Sequence[str] = ()) -> tuple[str, ...]:
    """The findings that a request fixes, most severe first."""
    wanted = (one for one in standing.findings if not asked or one in asked)
    return tuple(one for one in wanted if not why_unfixable(standing, one))[:MAX_FINDINGS]


def repeated(
    standing: FixStanding, delivery: Delivery, asked: Sequence[str], by: str
) -> LiveFix | None:
    """The fix under way that this same request started, as the first of a double click does."""
    for fix in standing.fixes:
        before = replace(standing, fixes=[one for one in standing.fixes if one != fix])
        same = fix.in_progress and (fix.delivery, fix.started_by) == (delivery, by)
        if same and set(fix.finding_ids) == set(asked or chosen(before)):
            return fix
    return None


def _first(reasons: Mapping[Code, bool]) -> Code | None:
    return next((code for code, applies in reasons.items() if applies), None)
