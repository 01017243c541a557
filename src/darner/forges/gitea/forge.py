"""A repository on Gitea or Forgejo."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property

from darner.forges.connections import GiteaToken
from darner.forges.gitea import access, pulls, shapes
from darner.forges.gitea.activity import activity
from darner.forges.gitea.api import Api, ServerFault
from darner.forges.gitea.checks import read_checks
from darner.forges.gitea.issues import read_issue
from darner.forges.gitea.job_logs import read_job_log
from darner.forges.gitea.merging import GiteaMerging
from darner.forges.gitea.sightings import Sightings
from darner.forges.interface import Rejected
from darner.forges.records import (
    ForgeDeployment,
    ForgeIssue,
    Happening,
    Label,
    LineComment,
    Proposal,
    RepositoryFacts,
    Role,
)
from darner.forges.repeatable import ensure, ensure_one_comment, has_marker, marked
from darner.git.transport import Remote
from darner.records.checks import Check, Checks
from darner.records.pulls import PullRequest, PullSummary


class GiteaForge:
    def __init__(self, connection: GiteaToken, full_name: str) -> None:
        self._api = Api(connection, full_name)
        self._sightings = Sightings()
        self.merging = GiteaMerging(self._api, self.own_login)

    def remote(self) -> Remote:
        return Remote(f"{self._api.url}/{self._api.full_name}.git", self._api.authorization)

    def repository(self) -> RepositoryFacts:
        return access.repository_facts(self._api)

    def is_private(self) -> bool:
        return self._api.get("", shapes.Repository).private

    def own_login(self) -> str:
        return self._darner.login

    def role(self, login: str) -> Role:
        return access.role(self._api, login)

    def collaborator_roles(self) -> Mapping[str, Role] | None:
        return access.collaborator_roles(self._api)

    def pull_request(self, number: int) -> PullRequest | None:
        pull = self._api.find(f"pulls/{number}", shapes.Pull)
        return pulls.in_full(pull, pulls.reviews_of(self._api, number)) if pull else None

    def open_pull_requests(self) -> Sequence[PullSummary]:
        return [pulls.summary(pull) for pull in pulls.open_pulls(self._api)]

    def ensure_pull_request(self, proposal: Proposal) -> PullRequest:
        title = (pulls.DRAFT_PREFIX if proposal.draft else "") + proposal.title
        fields = {"head": proposal.head_branch, "base": proposal.base_branch, "body": proposal.body}
        pull = ensure(
            lambda: pulls.pull_from(self._api, proposal),
            lambda: self._api.write("POST", "pulls", shapes.Pull, title=title, **fields),
        )
        return pulls.in_full(pull, pulls.reviews_of(self._api, pull.number))

    def ensure_description(self, number: int, title: str, body: str) -> None:
        path = f"pulls/{number}"
        title = pulls.draft_prefix(self._api.get(path, shapes.Pull)) + title

        def stands() -> bool:
            pull = self._api.get(path, shapes.Pull)
            return (pull.title, pull.body) == (title, body)

        ensure(stands, lambda: self._api.write("PATCH", path, object, title=title, body=body))

    def ensure_labels(self, number: int, labels: Sequence[Label]) -> None:
        path = f"issues/{number}/labels"

        def lacking() -> list[Label]:
            has = {label.name.casefold() for label in self._api.get(path, list[shapes.Label])}
            return [label for label in labels if label.name.casefold() not in has]

        # Gitea drops a name that it does not know, and lets two labels share one.
        if wanted := lacking():
            known = self._labels()
            ids = [(known.get(one.name.casefold()) or self._label(one)).id for one in wanted]
            ensure(lambda: not lacking(), lambda: self._api.write("POST", path, object, labels=ids))

    def ensure_reviewers(self, number: int, reviewers: Sequence[str]) -> None:
        # One at a time, since one refusal fails a whole request.
        for reviewer in reviewers:
            with suppress(Rejected):
                self._ask(number, reviewer)

    def ensure_comment(self, number: int, topic: str, text: str) -> None:
        path, body = f"issues/{number}/comments", marked(text, topic)

        def on_topic() -> dict[int, str]:
            own = filter(self._is_own, self._api.get(path, list[shapes.Comment]))
            return {each.id: each.body for each in own if has_marker(each.body, topic)}

        ensure_one_comment(
            body,
            on_topic,
            lambda: self._api.write("POST", path, shapes.Comment, body=body).id,
            lambda one: self._api.write("PATCH", f"issues/comments/{one}", object, body=body),
            lambda one: self._api.write("DELETE", f"issues/comments/{one}", object),
        )

    def ensure_review(
        self,
        number: int,
        commit: str,
        text: str,
        comments: Sequence[LineComment] = (),
        topic: str = "review",
    ) -> None:
        try:
            self._review(number, commit, text, comments, topic)
        except (Rejected, ServerFault):
            if not comments:
                raise
            self._review(number, commit, text, (), topic)

    def issue(self, number: int, as_of: datetime | None = None) -> ForgeIssue | None:
        return read_issue(self._api, number, as_of, self._sightings)

    def checks(self, commit: str) -> Checks:
        return read_checks(self._api, commit)

    def job_log(self, commit: str, check: Check) -> bytes | None:
        return read_job_log(self._api, commit, check)

    def activity(self, cursor: str | None) -> tuple[Sequence[Happening], str]:
        return activity(self._api, cursor, self._sightings)

    def deployments(self, environment: str) -> Sequence[ForgeDeployment]:
        return ()

    def close(self) -> None:
        self._api.close()

    @cached_property
    def _darner(self) -> shapes.User:
        return self._api.get("/user", shapes.User)

    def _is_own(self, written: shapes.Comment | shapes.Review) -> bool:
        return written.user is not None and written.user.id == self._darner.id

    def _labels(self) -> dict[str, shapes.Label]:
        """Of those that share a name, the first."""
        listed = self._api.every("labels", shapes.Label)
        return {label.name.casefold(): label for label in reversed(listed)}

    def _label(self, label: Label) -> shapes.Label:
        return ensure(
            lambda: self._labels().get(label.name.casefold()),
            lambda: self._api.write("POST", "labels", shapes.Label, **vars(label)),
        )

    def _ask(self, number: int, reviewer: str) -> None:
        organization, _, name = reviewer.casefold().rpartition("/")
        wanted = {"team_reviewers" if organization else "reviewers": [name]}

        def asked() -> bool:
            reviews = pulls.reviews_of(self._api, number)
            teams = [review.team.name for review in reviews if review.team]
            users = [review.user.login for review in reviews if review.user]
            return name in map(str.casefold, teams if organization else users)

        path = f"pulls/{number}/requested_reviewers"
        ensure(asked, lambda: self._api.write("POST", path, object, **wanted))

    def _review(
        self, number: int, commit: str, text: str, comments: Sequence[LineComment], topic: str
    ) -> None:
        path = f"pulls/{number}/reviews"
        review = {
            "event": "COMMENT",
            "commit_id": commit,
            "body": marked(text, topic),
            "comments": [
                {"path": c.path, "new_position": c.line, "body": c.text} for c in comments
            ],
        }

        def own() -> list[shapes.Review]:
            return list(filter(self._is_own, pulls.reviews_of(self._api, number)))

        def send() -> object:
            # A failed attempt leaves its line comments in an unsent review, which the next adopts.
            for unsent in (each for each in own() if each.state == "PENDING"):
                self._api.write("DELETE", f"{path}/{unsent.id}", object)
            return self._api.write("POST", path, object, **review)

        ensure(
            lambda: any(r.commit_id == commit and has_marker(r.body, topic) for r in own()),
            send,
        )
