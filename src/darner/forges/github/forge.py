"""A repository on github.com or an Enterprise Server, reached as an App or with a token."""

import base64
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property

from darner.forges.connections import GitHubApp, GitHubToken
from darner.forges.github import access, graph, pulls, shapes
from darner.forges.github.activity import activity
from darner.forges.github.api import Api
from darner.forges.github.checks import read_checks
from darner.forges.github.deployments import Deployments
from darner.forges.github.issues import read_issue
from darner.forges.github.job_logs import read_job_log
from darner.forges.github.merging import GitHubMerging
from darner.forges.github.transport import segment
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


class GitHubForge:
    """Keep one for each project: it holds the token and the ETags that make polling free."""

    def __init__(self, connection: GitHubApp | GitHubToken, full_name: str) -> None:
        self._api = Api(connection, full_name)
        self._deployments = Deployments(self._api)
        self.merging = GitHubMerging(self._api, self.own_login)

    def remote(self) -> Remote:
        login = base64.b64encode(f"x-access-token:{self._api.token()}".encode()).decode()
        return Remote(f"{self._api.transport.url}/{self._api.full_name}.git", f"Basic {login}")

    def repository(self) -> RepositoryFacts:
        return access.repository_facts(self._api)

    def is_private(self) -> bool:
        return self._api.get("", shapes.Visibility).is_private

    def own_login(self) -> str:
        app = self._api.app
        return f"{app.installation().app_slug}[bot]" if app else self._token_owner

    def role(self, login: str) -> Role:
        return access.role(self._api, login)

    def collaborator_roles(self) -> Mapping[str, Role] | None:
        return access.collaborator_roles(self._api)

    def pull_request(self, number: int) -> PullRequest | None:
        pull = self._api.find(f"/pulls/{number}", shapes.Pull)
        return pulls.in_full(self._api, pull) if pull else None

    def open_pull_requests(self) -> Sequence[PullSummary]:
        listed = self._api.every("/pulls", shapes.Pull, state="open")
        return list({pull.number: pulls.summary(pull) for pull in listed}.values())

    def ensure_pull_request(self, proposal: Proposal) -> PullRequest:
        pull = ensure(
            lambda: pulls.pull_from(self._api, proposal.head_branch),
            lambda: pulls.open_pull(self._api, proposal),
        )
        return pulls.in_full(self._api, pull)

    def ensure_description(self, number: int, title: str, body: str) -> None:
        path = f"/pulls/{number}"

        def stands() -> bool:
            pull = self._api.get(path, shapes.Pull)
            return pull.title == title and (pull.body or "") == body

        ensure(stands, lambda: self._api.write("PATCH", path, object, title=title, body=body))

    def ensure_labels(self, number: int, labels: Sequence[Label]) -> None:
        path = f"/issues/{number}"

        def are_on() -> bool:
            on = {label.name.lower() for label in self._api.get(path, shapes.Issue).labels}
            return all(label.name.lower() in on for label in labels)

        def add() -> object:
            # GitHub would create them itself, but grey and without a description.
            names = [self._label(label).name for label in labels]
            return self._api.write("POST", f"{path}/labels", object, labels=names)

        ensure(are_on, add)

    def ensure_reviewers(self, number: int, reviewers: Sequence[str]) -> None:
        asked = pulls.asked_to_review(self._api, number)
        # GitHub refuses a whole request for one name in it.
        for reviewer in dict.fromkeys(map(str.lower, reviewers)):
            if reviewer not in asked:
                with suppress(Rejected):
                    self._ask(number, reviewer)

    def ensure_comment(self, number: int, topic: str, text: str) -> None:
        path, body = f"/issues/{number}/comments", marked(text, topic)

        def on_topic() -> dict[int, str]:
            listed = self._api.every(path, shapes.Comment)
            return {each.id: each.body for each in listed if self._is_own(each, topic)}

        ensure_one_comment(
            body,
            on_topic,
            lambda: self._api.write("POST", path, shapes.Comment, body=body).id,
            lambda one: self._api.write("PATCH", f"/issues/comments/{one}", object, body=body),
            lambda one: self._api.write("DELETE", f"/issues/comments/{one}", object),
        )

    def ensure_review(
        self,
        number: int,
        commit: str,
        text: str,
        comments: Sequence[LineComment] = (),
        topic: str = "review",
    ) -> None:
        # Without an event, the review would stay unsent.
        review = {"commit_id": commit, "event": "COMMENT", "body": marked(text, topic)}
        lines = [
            {"path": c.path, "line": c.line, "side": "RIGHT", "body": c.text} for c in comments
        ]

        def is_left() -> bool:
            reviews = pulls.reviews_of(self._api, number)
            return any(r.commit_id == commit and self._is_own(r, topic) for r in reviews)

        def leave() -> object:
            path = f"/pulls/{number}/reviews"
            return self._api.write("POST", path, object, **review, comments=lines)

        try:
            ensure(is_left, leave)
        except Rejected:
            if not comments:
                raise
            self.ensure_review(number, commit, text, topic=topic)

    def issue(self, number: int, as_of: datetime | None = None) -> ForgeIssue | None:
        return read_issue(self._api, number, as_of)

    def checks(self, commit: str) -> Checks:
        return read_checks(self._api, commit)

    def job_log(self, commit: str, check: Check) -> bytes | None:
        return read_job_log(self._api, check)

    def activity(self, cursor: str | None) -> tuple[Sequence[Happening], str]:
        return activity(self._api, cursor)

    def deployments(self, environment: str) -> Sequence[ForgeDeployment]:
        return self._deployments.successful(environment)

    def close(self) -> None:
        self._api.transport.close()

    @cached_property
    def _token_owner(self) -> str:
        return graph.viewer(self._api)

    def _is_own(self, written: shapes.Comment | shapes.Review, topic: str) -> bool:
        author = shapes.person(written.user).login
        return has_marker(written.body, topic) and author == self.own_login()

    def _label(self, label: Label) -> shapes.Label:
        return ensure(
            lambda: self._api.find(f"/labels/{segment(label.name)}", shapes.Label),
            lambda: self._api.write("POST", "/labels", shapes.Label, **vars(label)),
        )

    def _ask(self, number: int, reviewer: str) -> None:
        organization, _, name = reviewer.rpartition("/")
        # A team is sent by its bare name, which another organization's may share.
        if organization not in ("", self._api.owner.lower()):
            return
        path = f"/pulls/{number}/requested_reviewers"
        wanted = {"team_reviewers" if organization else "reviewers": [name]}
        ensure(
            lambda: reviewer in pulls.asked_to_review(self._api, number),
            lambda: self._api.write("POST", path, object, **wanted),
        )
