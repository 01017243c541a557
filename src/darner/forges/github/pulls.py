"""Reads and opens pull requests."""

from darner.forges.github import shapes
from darner.forges.github.api import Api
from darner.forges.interface import Rejected
from darner.forges.records import Proposal
from darner.records.pulls import PullRequest, PullState, PullSummary


def summary(pull: shapes.Pull) -> PullSummary:
    return PullSummary(
        number=pull.number,
        url=pull.html_url,
        title=pull.title,
        body=pull.body or "",
        author=shapes.person(pull.user),
        head_branch=pull.head.ref,
        same_repository=pull.head.repo == pull.base.repo,
    )


def in_full(api: Api, pull: shapes.Pull) -> PullRequest:
    return with_reviews(pull, reviews_of(api, pull.number))


def with_reviews(pull: shapes.Pull, reviews: list[shapes.Review]) -> PullRequest:
    verdicts = {
        shapes.person(review.user).login: review.state
        for review in reviews
        if review.state not in ("COMMENTED", "PENDING")
    }
    unmerged = PullState.OPEN if pull.state == "open" else PullState.CLOSED
    return PullRequest(
        **vars(summary(pull)),
        state=PullState.MERGED if pull.merged_at else unmerged,
        draft=pull.draft,
        head_commit=pull.head.sha,
        base_branch=pull.base.ref,
        base_commit=pull.base.sha,
        labels=tuple(label.name for label in pull.labels),
        change_requested="CHANGES_REQUESTED" in verdicts.values(),
        merged_at=pull.merged_at,
        # Until the merge, it names a trial merge.
        merge_commit=pull.merge_commit_sha if pull.merged_at else None,
    )


def reviews_of(api: Api, number: int) -> list[shapes.Review]:
    return api.every(f"/pulls/{number}/reviews", shapes.Review)


def pull_from(api: Api, branch: str) -> shapes.Pull | None:
    """An open one, or else the newest."""
    listed = api.every("/pulls", shapes.Pull, state="all", head=f"{api.owner}:{branch}")
    # The filter also lets through a fork that has the same owner.
    own = (pull for pull in listed if pull.head.ref == branch and summary(pull).same_repository)
    return max(own, key=lambda pull: (pull.state == "open", pull.number), default=None)


def open_pull(api: Api, proposal: Proposal) -> shapes.Pull:
    def send(*, draft: bool) -> shapes.Pull:
        ends = {"head": proposal.head_branch, "base": proposal.base_branch}
        text = {"title": proposal.title, "body": proposal.body}
        return api.write("POST", "/pulls", shapes.Pull, **ends, **text, draft=draft)

    try:
        return send(draft=proposal.draft)
    except Rejected as refused:
        if "draft pull requests are not supported" not in refused.cause.lower():
            raise
        return send(draft=False)


def asked_to_review(api: Api, number: int) -> set[str]:
    """Logins and `organization/team`, in lower case. The author and past reviewers count."""
    pull = api.get(f"/pulls/{number}", shapes.Pull)
    users = [
        pull.user,
        *(pull.requested_reviewers or ()),
        *(r.user for r in reviews_of(api, number)),
    ]
    teams = [f"{api.owner}/{team.slug}" for team in pull.requested_teams or ()]
    return {name.lower() for name in [*teams, *(user.login for user in users if user)]}
