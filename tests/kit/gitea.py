"""A Scene on a real Gitea. It acts as the administrator, for each person in turn."""

import base64
import itertools
import secrets
import subprocess
import time
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from functools import partial

import httpx

from darner.forges.connections import GiteaToken
from tests.kit.forges import OWNER, Faults, SeenComment, SeenPull, SeenReview
from tests.kit.gitea_server import running

DARNER = "darner"
SCOPES = ("write:repository", "write:issue", "read:user")
EVENTS = {"commented": "COMMENT", "approved": "APPROVED", "change_requested": "REQUEST_CHANGES"}
VERDICTS = {event: verdict for verdict, event in EVENTS.items()}


@contextmanager
def serve(cache):
    with running(cache) as server:
        site = Site(server)
        with closing(site.client):
            yield partial(GiteaScene, site)


class Site:
    def __init__(self, server):
        self.server = server
        self.client = httpx.Client(
            base_url=f"{server.direct_url}/api/v1",
            auth=server.admin,
            timeout=60,
            trust_env=False,
        )
        self.numbers = itertools.count(1)
        self._password, self._people = secrets.token_hex(12), set()
        self.darner_token = self.token(DARNER, SCOPES)
        by_password = f"Basic {base64.b64encode(f'{DARNER}:{self._password}'.encode()).decode()}"
        server.stand_ins[f"token {self.darner_token}"] = by_password

    def call(self, method, path, by=None, /, **body):
        headers = {"Sudo": self.person(by)} if by else {}
        answer = self.client.request(method, path, json=body or None, headers=headers)
        assert answer.is_success, f"{method} {path}: {answer.status_code} {answer.text}"
        return answer.json() if answer.content else None

    def person(self, login):
        if login not in self._people:
            account = {"username": login, "email": f"{login}@example.test"}
            account |= {"password": self._password, "must_change_password": False}
            self.call("POST", "/admin/users", **account)
            self._people.add(login)
        return login

    def token(self, login, scopes):
        wanted = {"name": secrets.token_hex(4), "scopes": scopes}
        sign_in = (self.person(login), self._password)
        return self.client.post(f"/users/{login}/tokens", json=wanted, auth=sign_in).json()["sha1"]


class GiteaScene:
    darner = DARNER
    bot = "ci-bot"

    def __init__(self, site, files, private):
        self.site = site
        name = f"shop-{next(site.numbers)}"
        self.full_name = f"{OWNER}/{name}"
        self.connection = GiteaToken(site.server.url, site.darner_token)
        self.faults = site.server.faults[self.full_name] = Faults()
        site.call("POST", "/user/repos", OWNER, name=name, private=private, default_branch="main")
        self.push("main", files, "Start")
        self.add_collaborator(DARNER, "admin")

    def call(self, method, path, by=OWNER, /, **body):
        """Any request below the repository's address."""
        return self.site.call(method, f"/repos/{self.full_name}{path}", by, **body)

    def add_collaborator(self, login, role):
        self.call("PUT", f"/collaborators/{self.site.person(login)}", permission=role)

    def push(self, branch, files, message="Change files", by=OWNER):
        branches = self.branches()
        start = branch if branch in branches else "main"
        blobs = self._blobs(start) if branches else {}
        changes = [_change(path, content, blobs.get(path)) for path, content in files.items()]
        where = {"branch": start, "new_branch": branch}
        made = self.call("POST", "/contents", by, files=changes, message=message, **where)
        return made["commit"]["sha"]

    def open_issue(self, title, body="", by=OWNER):
        return self.call("POST", "/issues", by, title=title, body=body)["number"]

    def edit_issue(self, number, title=None, body=None, by=OWNER):
        self.call("PATCH", f"/issues/{number}", by, title=title, body=body)

    def open_pull(self, branch, title, body="", by=OWNER):
        made = self.call("POST", "/pulls", by, head=branch, base="main", title=title, body=body)
        return made["number"]

    def open_fork_pull(self, files, title, by):
        fork = self.call("POST", "/forks", by, name=self.full_name.partition("/")[2])["full_name"]
        blobs = self._blobs("main")
        changes = [_change(path, content, blobs.get(path)) for path, content in files.items()]
        where = {"branch": "main", "new_branch": "offer"}
        self.site.call("POST", f"/repos/{fork}/contents", by, files=changes, **where)
        return self.open_pull(f"{by}:offer", title, by=by)

    def close(self, number):
        self.call("PATCH", f"/issues/{number}", state="closed")

    def merge(self, number):
        # Gitea works out in the background whether it can merge.
        deadline = time.monotonic() + 30
        while not self.call("GET", f"/pulls/{number}")["mergeable"] and time.monotonic() < deadline:
            time.sleep(0.05)
        self.call("POST", f"/pulls/{number}/merge", Do="merge")
        return self.call("GET", f"/pulls/{number}")["merge_commit_sha"]

    def comment(self, number, text, by=OWNER):
        return self.call("POST", f"/issues/{number}/comments", by, body=text)["id"]

    def edit_comment(self, comment_id, text):
        self.call("PATCH", f"/issues/comments/{comment_id}", body=text)

    def label(self, number, name, by=OWNER):
        if name not in [label["name"] for label in self._every("/labels")]:
            self.call("POST", "/labels", name=name, color="#cccccc")
        self.call("POST", f"/issues/{number}/labels", by, labels=[name])

    def review(self, number, text, verdict="commented", comments=(), by=OWNER):
        lines = [{"path": path, "new_position": at, "body": body} for path, at, body in comments]
        review = {"body": text, "event": EVENTS[verdict], "comments": lines}
        self.call("POST", f"/pulls/{number}/reviews", by, **review)

    def set_status(self, commit, name, state, by=OWNER):
        self.call("POST", f"/statuses/{commit}", by, context=name, state=state)

    def protect(self, checks=(), approvals=0, up_to_date=False, signed=False, **fields):
        rule = {
            "rule_name": "main",
            "enable_push": True,
            "block_admin_merge_override": True,
            "enable_status_check": bool(checks),
            "status_check_contexts": list(checks),
            "required_approvals": approvals,
            "block_on_outdated_branch": up_to_date,
            "require_signed_commits": signed,
        }
        self.call("POST", "/branch_protections", **rule | fields)

    def allow_merges(self, *methods):
        names = {"squash": "squash_merge", "merge": "merge_commits", "rebase": "rebase"}
        allowed = {f"allow_{name}": method in methods for method, name in names.items()}
        self.call("PATCH", "", has_pull_requests=True, **allowed)

    def revoke(self):
        self.call("DELETE", f"/collaborators/{DARNER}")

    def tick(self):
        now = time.time()
        time.sleep(1.01 - now % 1)
        return datetime.fromtimestamp(int(now), UTC)

    def pulls(self):
        found = sorted(self._every("/pulls", "state=all"), key=lambda pull: pull["number"])
        return [
            SeenPull(
                pull["number"],
                pull["title"].removeprefix("WIP: "),
                pull["body"],
                pull["user"]["login"],
                pull["head"]["label"],
                pull["base"]["label"],
                "merged" if pull["merged"] else pull["state"],
                pull["draft"],
                tuple(label["name"] for label in pull["labels"]),
                self._asked(pull["number"]),
            )
            for pull in found
        ]

    def comments(self, number):
        found = self.call("GET", f"/issues/{number}/comments")
        return [SeenComment(comment["user"]["login"], comment["body"]) for comment in found]

    def reviews(self, number):
        return [
            SeenReview(
                review["user"]["login"],
                review["body"],
                review["commit_id"],
                VERDICTS[review["state"]],
                tuple(
                    (comment["path"], comment["position"], comment["body"])
                    for comment in self.call(
                        "GET", f"/pulls/{number}/reviews/{review['id']}/comments"
                    )
                ),
            )
            for review in self._every(f"/pulls/{number}/reviews")
            if review["state"] in VERDICTS
        ]

    def branches(self):
        rows = self._git("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads")
        return dict(row.split() for row in rows.splitlines())

    def messages(self, branch):
        log = self._git("log", "--reverse", "--topo-order", "-z", "--format=%B", branch, "--")
        return [message.strip() for message in log.split("\0")[:-1]]

    def files(self, branch):
        blobs = self._blobs(branch)
        return {path: self._git("cat-file", "blob", blob) for path, blob in blobs.items()}

    def _asked(self, number):
        reviews = self._every(f"/pulls/{number}/reviews")
        latest = {review["user"]["login"]: review["state"] for review in reviews if review["user"]}
        return tuple(login for login, state in latest.items() if state == "REQUEST_REVIEW")

    def _every(self, path, query=""):
        found = []
        for page in itertools.count(1):
            found += (more := self.call("GET", f"{path}?limit=50&page={page}&{query}"))
            if len(more) < 50:
                return found
        return None

    def _blobs(self, branch):
        rows = (row.split("\t") for row in self._git("ls-tree", "-rz", branch).split("\0")[:-1])
        return {path: entry.split()[2] for entry, path in rows}

    def _git(self, *arguments):
        folder = self.site.server.repositories / f"{self.full_name}.git"
        command = ["git", f"--git-dir={folder}", *arguments]
        return subprocess.run(command, check=True, capture_output=True).stdout.decode()


def _change(path, content, blob):
    if content is None:
        return {"operation": "delete", "path": path, "sha": blob}
    encoded = base64.b64encode(content.encode() if isinstance(content, str) else content).decode()
    operation = "update" if blob else "create"
    return {"operation": operation, "path": path, "sha": blob, "content": encoded}
