"""What the fake remembers."""

import itertools
import zlib
from dataclasses import dataclass, field
from datetime import datetime

from tests.kit.github.bare import Bare

# Past 32 bits, as GitHub's are.
_ids = itertools.count(5_000_000_000)
MERGE_SETTINGS = {
    "allow_squash_merge": True,
    "allow_merge_commit": True,
    "allow_rebase_merge": True,
    "squash_merge_commit_title": "COMMIT_OR_PR_TITLE",
    "squash_merge_commit_message": "COMMIT_MESSAGES",
    "merge_commit_title": "MERGE_MESSAGE",
    "merge_commit_message": "PR_TITLE",
}


@dataclass
class Quirks:
    """Where GitHub's documentation leaves the answer open, a test can have either."""

    # Where the refusal of a draft is worded: `message` or `errors`. None allows drafts.
    refuses_drafts_in: str | None = None
    # Whether the login on a queue's merge is that of whoever queued it, or the queue's own.
    queue_merges_as_enqueuer: bool = True
    shows_classic_rule: bool = True
    keeps_refused_review: bool = False
    shows_team_members_to_any_app: bool = False
    since_is_inclusive: bool = True
    etags_vary_by_token: bool = True
    edits_hold_whole_text: bool = True
    limits_comment_length: bool = True
    short_installation_tokens: bool = False
    rate_limit_status: int = 403
    graphql_rate_limit_is_200: bool = True
    secondary_limit_names_its_wait: bool = True


@dataclass(kw_only=True, eq=False)
class Thing:
    id: int = field(default_factory=lambda: next(_ids))

    @property
    def node_id(self):
        return f"{type(self).__name__}_{self.id}"


@dataclass(eq=False)
class Account(Thing):
    login: str
    # User, Organization or Bot.
    type: str = "User"


@dataclass(eq=False)
class App(Thing):
    slug: str
    private_key: str
    permissions: dict
    events: list
    webhook_url: str | None = None
    webhook_secret: str | None = None


@dataclass(eq=False)
class Installation(Thing):
    app: App
    repos: list
    permissions: dict
    suspended: bool = False


@dataclass
class Grant:
    """What a token opens. A person's has no installation, and is bounded by their role."""

    account: Account
    permissions: dict
    installation: Installation | None = None
    repos: list | None = None
    expires: datetime | None = None


@dataclass(eq=False)
class Label(Thing):
    name: str
    color: str = "ededed"
    description: str = ""


@dataclass(eq=False)
class Writing(Thing):
    author: Account
    body: str
    created: datetime
    # Each (time, text), oldest first. The first edit also records the original.
    edits: list = field(default_factory=list)

    @property
    def edited(self):
        return self.edits[-1][0] if self.edits else None

    def edit(self, body, now):
        self.edits = [*(self.edits or [(self.created, self.body)]), (now, body)]
        del self.edits[1:-99]
        self.body = body


@dataclass(kw_only=True, eq=False)
class LineComment(Writing):
    path: str
    line: int


@dataclass(kw_only=True, eq=False)
class Review(Writing):
    state: str
    commit: str
    submitted: datetime | None = None
    comments: list = field(default_factory=list)


@dataclass(eq=False)
class Event(Thing):
    """`LabeledEvent` or `RenamedTitleEvent`, with its fields as GraphQL names them."""

    kind: str
    actor: Account
    created: datetime
    fields: dict


@dataclass(kw_only=True, eq=False)
class Issue(Writing):
    number: int
    title: str
    updated: datetime
    closed: datetime | None = None
    labels: list = field(default_factory=list)
    comments: list = field(default_factory=list)
    events: list = field(default_factory=list)


@dataclass(kw_only=True, eq=False)
class Pull(Issue):
    head: str
    head_repo: "Repo"
    head_commit: str
    base: str
    base_commit: str
    draft: bool = False
    merged: datetime | None = None
    merge_commit: str | None = None
    merged_by: Account | None = None
    # Set while it is in the merge queue. `removers` took it out, oldest first.
    enqueuer: Account | None = None
    removers: list = field(default_factory=list)
    reviews: list = field(default_factory=list)
    reviewers: list = field(default_factory=list)
    teams: list = field(default_factory=list)


@dataclass(eq=False)
class Status(Thing):
    commit: str
    context: str
    state: str
    creator: Account


@dataclass(eq=False)
class CheckRun(Thing):
    commit: str
    name: str
    # None while it runs.
    conclusion: str | None
    app: str = "github-actions"
    suite: int = 1
    log: str | None = None


def app_id(slug):
    return zlib.crc32(slug.encode())


@dataclass(eq=False)
class Ruleset(Thing):
    """It applies to main. Each rule is as the API gives it."""

    rules: list
    # What it answers to `current_user_can_bypass`. None leaves that out.
    bypass: str | None = "never"


@dataclass
class Protection:
    """main's classic rule. `checks` gives each name's app id, or None."""

    checks: dict
    approvals: int = 0
    up_to_date: bool = False
    signed: bool = False
    binds_admins: bool = True
    # The method of its merge queue.
    queue: str | None = None


@dataclass(eq=False)
class Deployment(Thing):
    commit: str
    environment: str
    created: datetime
    # Each (state, time), oldest first.
    statuses: list = field(default_factory=list)


@dataclass(eq=False)
class Repo(Thing):
    owner: Account
    name: str
    git: Bare
    # public, private or internal.
    visibility: str
    # By login: those added one by one, and those who come through a team.
    roles: dict = field(default_factory=dict)
    team_roles: dict = field(default_factory=dict)
    teams: list = field(default_factory=list)
    branches: dict = field(default_factory=dict)
    # Pull requests too, by number.
    issues: dict = field(default_factory=dict)
    # By name in lower case.
    labels: dict = field(default_factory=dict)
    statuses: list = field(default_factory=list)
    check_runs: list = field(default_factory=list)
    former_names: list = field(default_factory=list)
    protection: Protection | None = None
    rulesets: list = field(default_factory=list)
    merge_settings: dict = field(default_factory=MERGE_SETTINGS.copy)
    deployments: list = field(default_factory=list)

    @property
    def full_name(self):
        return f"{self.owner.login}/{self.name}"

    @property
    def pulls(self):
        return [issue for issue in self.issues.values() if isinstance(issue, Pull)]

    def role(self, login):
        anyone = None if self.visibility == "private" else "read"
        return self.roles.get(login) or self.team_roles.get(login) or anyone
