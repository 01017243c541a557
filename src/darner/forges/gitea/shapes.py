"""The parts of Gitea's answers that darner reads."""

import re
from datetime import datetime

from msgspec import Struct

from darner.records.pulls import Person


class User(Struct):
    id: int
    login: str


def person(user: User | None) -> Person:
    """Gitea marks no account as a bot, so the name decides. Its own have ids below 1."""
    if user is None:
        return Person("", is_bot=True)
    return Person(user.login, user.id < 1 or bool(re.search(r"(?i)(?:^|[-_.])bot$", user.login)))


class Version(Struct):
    version: str


class Rights(Struct):
    admin: bool = False
    push: bool = False


class Repository(Struct):
    id: int
    owner: User
    full_name: str
    html_url: str
    default_branch: str
    private: bool
    permissions: Rights
    archived: bool = False
    has_pull_requests: bool = True
    allow_squash_merge: bool = False
    allow_merge_commits: bool = False
    allow_rebase: bool = False


class Permission(Struct):
    permission: str


class Team(Struct):
    id: int
    name: str
    permission: str
    units_map: dict[str, str] | None = None


class Label(Struct):
    id: int
    name: str


class Issue(Struct):
    number: int
    html_url: str
    user: User | None
    title: str
    body: str
    state: str
    updated_at: datetime
    labels: list[Label] | None = None
    pull_request: object = None


class Side(Struct):
    # `ref` stops naming the branch once that is deleted.
    label: str
    sha: str
    repo_id: int


class Pull(Issue, kw_only=True):
    head: Side
    base: Side
    draft: bool
    merged: bool
    mergeable: bool = False
    merged_by: User | None = None
    merged_at: datetime | None = None
    merge_commit_sha: str | None = None


class Comment(Struct):
    id: int
    user: User | None
    body: str
    created_at: datetime
    updated_at: datetime


class LineComment(Comment):
    path: str
    # The line in the new file, or 0 for a removed line.
    position: int


class TimelineEntry(Comment):
    type: str
    old_title: str = ""
    label: Label | None = None


class Review(Struct):
    id: int
    user: User | None
    state: str
    body: str
    commit_id: str
    dismissed: bool
    comments_count: int
    submitted_at: datetime
    updated_at: datetime
    team: Team | None = None


class Status(Struct):
    status: str
    context: str
    description: str = ""
    target_url: str = ""
    creator: User | None = None


class CombinedStatus(Struct):
    statuses: list[Status] | None = None
