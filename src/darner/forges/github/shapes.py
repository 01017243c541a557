"""The few fields of GitHub's REST answers that darner reads."""

from datetime import datetime

from msgspec import Struct

from darner.records.pulls import Person


class User(Struct):
    login: str
    type: str = "User"


class Installation(Struct):
    id: int
    app_slug: str
    html_url: str
    target_type: str
    permissions: dict[str, str]
    suspended_at: datetime | None = None


class Label(Struct):
    name: str


class Team(Struct):
    slug: str


class Issue(Struct):
    number: int
    node_id: str
    html_url: str
    title: str
    user: User | None
    state: str
    labels: list[Label]
    updated_at: datetime
    body: str | None = None
    # Only a pull request has it.
    pull_request: dict[str, object] | None = None


class Comment(Struct):
    id: int
    user: User | None
    body: str = ""


class Review(Struct):
    user: User | None
    body: str
    state: str
    commit_id: str | None


class Visibility(Struct, kw_only=True):
    private: bool
    visibility: str = ""

    @property
    def is_private(self) -> bool:
        return self.private and self.visibility != "internal"


class RepositoryId(Struct):
    id: int


class End(Struct):
    ref: str
    sha: str
    # None once a fork is deleted.
    repo: RepositoryId | None


class Pull(Struct):
    number: int
    html_url: str
    title: str
    body: str | None
    user: User | None
    state: str
    head: End
    base: End
    labels: list[Label]
    merged_at: datetime | None
    merge_commit_sha: str | None
    draft: bool = False
    requested_reviewers: list[User] | None = None
    requested_teams: list[Team] | None = None
    # A listing leaves these out.
    mergeable_state: str = ""
    merged_by: User | None = None


def person(user: User | None) -> Person:
    return Person(user.login, user.type == "Bot") if user else Person("ghost")
