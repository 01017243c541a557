"""The contract's scene on the fake GitHub: an organization's repository, with darner's App."""

from contextlib import ExitStack, contextmanager

from darner.forges.connections import GitHubApp, GitHubToken
from darner.forges.github.manifest import EVENTS
from darner.forges.github.permissions import NEEDED
from tests.kit.forges import OWNER, SeenComment, SeenPull, SeenReview
from tests.kit.github import actions, queue
from tests.kit.github.hub import CLASSIC_TOKEN, fake_github
from tests.kit.github.rest.issues import find_comment
from tests.kit.github.state import CheckRun, Deployment, Protection, Ruleset, app_id

_STATES = {
    "approved": "APPROVED",
    "change_requested": "CHANGES_REQUESTED",
    "commented": "COMMENTED",
}
_VERDICTS = {state: verdict for verdict, state in _STATES.items()}


@contextmanager
def serve(cache):
    """A fake starts in a millisecond, so each scene has its own, with its own clock and limits."""
    with ExitStack() as unfinished:

        def make(files, private):
            scene = GitHubScene(cache, files, private)
            unfinished.callback(scene.finish)
            return scene

        yield make


class GitHubScene:
    """Beyond the contract, a test can reach `hub`, `repo`, `app` and `installation`."""

    darner = "darner[bot]"
    bot = "builder[bot]"

    def __init__(self, cache, files, private):
        running = ExitStack()
        self.finish = running.close
        self.hub = hub = running.enter_context(fake_github(cache))
        organization = hub.account("acme", "Organization")
        self.repo = hub.add_repo(organization, "shop", files, "private" if private else "public")
        self.add_collaborator(OWNER, "admin")
        manifest = {"name": "darner", "default_permissions": NEEDED, "default_events": EVENTS}
        self.app = hub.add_app(manifest)
        self.installation = hub.install(self.app, self.repo)
        self.connection = GitHubApp(hub.url, str(self.app.id), self.app.private_key)
        self.full_name = self.repo.full_name
        self.faults = hub.faults

    def token_of(self, login=OWNER, permissions=CLASSIC_TOKEN):
        return GitHubToken(self.hub.url, self.hub.personal_token(login, permissions))

    def send_webhooks(self, url, secret):
        self.app.webhook_url, self.app.webhook_secret = url, secret

    def add_collaborator(self, login, role):
        self.repo.roles[self.hub.account(login).login] = role

    def push(self, branch, files, message="Change files", by=OWNER):
        return self._do(actions.push, by, branch, files, message)

    def open_issue(self, title, body="", by=OWNER):
        return self._do(actions.open_issue, by, title, body).number

    def edit_issue(self, number, title=None, body=None, by=OWNER):
        self._do(actions.edit, by, self.repo.issues[number], title, body)

    def open_pull(self, branch, title, body="", by=OWNER):
        return self._do(actions.open_pull, by, title, body, branch, "main").number

    def open_fork_pull(self, files, title, by):
        return self._do(actions.open_fork_pull, by, title, files).number

    def close(self, number):
        self._do(actions.close, OWNER, self.repo.issues[number])

    def merge(self, number):
        return self._do(actions.merge, OWNER, self.repo.issues[number])

    def comment(self, number, text, by=OWNER):
        return self._do(actions.comment, by, self.repo.issues[number], text).id

    def edit_comment(self, comment_id, text):
        self._do(actions.edit_comment, OWNER, *find_comment(self.repo, comment_id), text)

    def label(self, number, name, by=OWNER):
        self._do(actions.label, by, self.repo.issues[number], name)

    def review(self, number, text, verdict="commented", comments=(), by=OWNER):
        with self.hub.lock:
            pull = self.repo.issues[number]
            review = actions.draft_review(self.hub, self.hub.account(by), pull, text, comments)
            actions.submit_review(self.hub, self.repo, pull, review, _STATES[verdict])

    def set_status(self, commit, name, state, by=OWNER):
        self._do(actions.set_status, by, commit, name, state)

    def protect(self, checks=(), approvals=0, up_to_date=False, signed=False, **fields):
        """With a classic rule. `fields` are those of `Protection`."""
        self.repo.protection = Protection(
            dict.fromkeys(checks), approvals, up_to_date, signed, **fields
        )

    def allow_merges(self, *methods):
        names = {"squash": "squash_merge", "merge": "merge_commit", "rebase": "rebase_merge"}
        self.repo.merge_settings |= {f"allow_{name}": way in methods for way, name in names.items()}

    def add_ruleset(self, *rules, checks=None, queue=None, bypass="never"):
        """`checks` gives the app that each name is pinned to, or None. `queue` is its method."""
        rules = [{"type": rule} if isinstance(rule, str) else rule for rule in rules]
        if checks:
            pins = [
                {"context": name, **({"integration_id": app_id(app)} if app else {})}
                for name, app in checks.items()
            ]
            asked = {"required_status_checks": pins, "strict_required_status_checks_policy": False}
            rules.append({"type": "required_status_checks", "parameters": asked})
        if queue:
            asked = {"merge_method": queue, "check_response_timeout_minutes": 60}
            rules.append({"type": "merge_queue", "parameters": asked})
        self.repo.rulesets.append(Ruleset(rules, bypass))

    def add_check_run(self, commit, name, conclusion, app="github-actions", suite=1, log=None):
        self.repo.check_runs.append(CheckRun(commit, name, conclusion, app, suite, log))

    def queued(self):
        return [pull.number for pull in self.repo.pulls if pull.enqueuer]

    def enqueue(self, number, by=OWNER):
        self.repo.issues[number].enqueuer = self.hub.account(by)

    def dequeue(self, number, by=OWNER):
        actions.dequeue(self.repo.issues[number], self.hub.account(by))

    def advance_queue(self, passes=True):
        """Everything in the queue merges, or fails its checks there."""
        with self.hub.lock:
            queue.advance(self.hub, self.repo, passes)

    def deploy(self, commit, environment="production", states=("success",)):
        """Gives what `report_deployment` takes."""
        self.repo.deployments.append(made := Deployment(commit, environment, self.hub.now()))
        for state in states:
            self.report_deployment(made, state)
        return made

    def report_deployment(self, deployment, state):
        deployment.statuses.append((state, self.hub.now()))

    def revoke(self):
        self.installation.repos.remove(self.repo)

    def tick(self):
        now = self.hub.now()
        self.hub.advance(1)
        return now

    def pulls(self):
        return [
            SeenPull(
                *(it.number, it.title, it.body, it.author.login, it.head, it.base),
                state="merged" if it.merged else "closed" if it.closed else "open",
                draft=it.draft,
                labels=tuple(label.name for label in it.labels),
                reviewers=(
                    *(who.login for who in it.reviewers),
                    *(f"{self.repo.owner.login}/{team}" for team in it.teams),
                ),
            )
            for it in self.repo.pulls
        ]

    def comments(self, number):
        return [SeenComment(it.author.login, it.body) for it in self.repo.issues[number].comments]

    def reviews(self, number):
        return [
            SeenReview(
                *(it.author.login, it.body, it.commit, _VERDICTS[it.state]),
                comments=tuple((line.path, line.line, line.body) for line in it.comments),
            )
            for it in self.repo.issues[number].reviews
            if it.submitted
        ]

    def branches(self):
        return dict(self.repo.branches)

    def messages(self, branch):
        return self.repo.git.messages(branch)

    def files(self, branch):
        return self.repo.git.files(branch)

    def _do(self, action, by, *arguments):
        with self.hub.lock:
            return action(self.hub, self.repo, self.hub.account(by), *arguments)
