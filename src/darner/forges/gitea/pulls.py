"""Reads Gitea's pull requests, where a draft is a title with a prefix such as `WIP:`."""

import re

from darner.forges.gitea import shapes
from darner.forges.gitea.api import Api, segment
from darner.forges.records import Proposal, Verdict
from darner.records.pulls import PullRequest, PullState, PullSummary

DRAFT_PREFIX = "WIP: "
VERDICTS = {
    "APPROVED": Verdict.APPROVED,
    "REQUEST_CHANGES": Verdict.CHANGE_REQUESTED,
    "COMMENT": Verdict.COMMENTED,
}


def draft_prefix(pull: shapes.Pull) -> str:
    """A server can choose its own prefixes."""
    found = re.match(r"(?:\[[^\]]*\]|\w+:)\s*", pull.title) if pull.draft else None
    return found[0] if found else ""


def summary(pull: shapes.Pull) -> PullSummary:
    return PullSummary(
        number=pull.number,
        url=pull.html_url,
        title=pull.title.removeprefix(draft_prefix(pull)),
        body=pull.body,
        author=shapes.person(pull.user),
        head_branch=pull.head.label,
        same_repository=pull.head.repo_id == pull.base.repo_id,
    )


def in_full(pull: shapes.Pull, reviews: list[shapes.Review]) -> PullRequest:
    unmerged = PullState.OPEN if pull.state == "open" else PullState.CLOSED
    return PullRequest(
        **vars(summary(pull)),
        state=PullState.MERGED if pull.merged else unmerged,
        draft=pull.draft,
        head_commit=pull.head.sha,
        base_branch=pull.base.label,
        base_commit=pull.base.sha,
        labels=tuple(label.name for label in pull.labels or ()),
        change_requested=_change_requested(reviews),
        merged_at=pull.merged_at if pull.merged else None,
        merge_commit=pull.merge_commit_sha if pull.merged else None,
    )


def _change_requested(reviews: list[shapes.Review]) -> bool:
    latest = {
        shapes.person(review.user): review
        for review in reviews
        if review.state in ("APPROVED", "REQUEST_CHANGES")
    }
    return any(r.state == "REQUEST_CHANGES" and not r.dismissed for r in latest.values())


def reviews_of(api: Api, number: int) -> list[shapes.Review]:
    """Oldest first, with requests for a review and darner's own unsent ones among them."""
    found = api.every(f"pulls/{number}/reviews", shapes.Review)
    return sorted(found, key=lambda review: (review.submitted_at, review.id))


def open_pulls(api: Api) -> list[shapes.Pull]:
    return api.every("pulls", shapes.Pull, state="open", sort="oldest")


def pull_from(api: Api, proposal: Proposal) -> shapes.Pull | None:
    """The direct route gives any one of a branch's pull requests, and only into that base."""
    base, head = segment(proposal.base_branch), segment(proposal.head_branch)
    direct = api.find(f"pulls/{base}/{head}", shapes.Pull)
    if direct and direct.state == "open":
        return direct
    wanted = (proposal.head_branch, True)
    listed = ((pull, summary(pull)) for pull in open_pulls(api))
    return next((p for p, s in listed if (s.head_branch, s.same_repository) == wanted), direct)
