"""What can be done to a repository, by a test or through the API, and the webhooks that follow."""

from tests.kit.github import views
from tests.kit.github.state import (
    Event,
    Issue,
    Label,
    LineComment,
    Pull,
    Repo,
    Review,
    Status,
    Writing,
)


def push(hub, repo, by, branch, files, message):
    parent = repo.branches.get(branch, repo.branches.get("main"))
    repo.git.commit(branch, parent, files, message, by.login, hub.now())
    notice_push(hub, repo, by)
    return repo.branches[branch]


def notice_push(hub, repo, by):
    before, repo.branches = repo.branches, repo.git.branches()
    for branch in before.keys() | repo.branches.keys():
        old, new = before.get(branch), repo.branches.get(branch)
        if old == new:
            continue
        moved = {"before": old or "0" * 40, "after": new or "0" * 40}
        hub.webhooks.send("push", repo, by, ref=f"refs/heads/{branch}", **moved)
        for pull in repo.pulls:
            if pull.closed or (pull.head_repo, pull.head) != (repo, branch):
                continue
            if new:
                _move_head(repo, pull, new)
                dequeue(pull, by)
                _announce(hub, repo, by, pull, "synchronize", **moved)
            if not new or not repo.git.is_ahead(new, pull.base):
                close(hub, repo, by, pull)


def open_issue(hub, repo, by, title, body):
    return _open(hub, repo, Issue(by, body, hub.now(), **_heading(hub, repo, title)))


def open_pull(hub, repo, by, title, body, head, base, draft=False):
    pull = Pull(
        *(by, body, hub.now()),
        **_heading(hub, repo, title),
        head=head,
        head_repo=repo,
        head_commit="",
        base=base,
        base_commit=repo.branches[base],
        draft=draft,
    )
    _move_head(repo, pull, repo.branches[head])
    return _open(hub, repo, pull)


def open_fork_pull(hub, repo, by, title, files):
    """As on GitHub, only the pull request's own ref holds the commit in this repository."""
    repo.git.commit("offer", repo.branches["main"], files, title, by.login, hub.now())
    ends = {"head": "offer", "head_commit": "", "base": "main"}
    pull = Pull(
        *(by, "", hub.now()),
        **_heading(hub, repo, title),
        **ends,
        head_repo=Repo(by, repo.name, repo.git, repo.visibility),
        base_commit=repo.branches["main"],
    )
    _move_head(repo, pull, repo.git.branches()["offer"])
    repo.git.git("update-ref", "-d", "refs/heads/offer")
    return _open(hub, repo, pull)


def edit(hub, repo, by, issue, title=None, body=None):
    if title not in (None, issue.title):
        titles = {"previousTitle": issue.title, "currentTitle": title}
        issue.events.append(Event("RenamedTitleEvent", by, hub.now(), titles))
        issue.title = title
    if body not in (None, issue.body):
        issue.edit(body, hub.now())
    _announce(hub, repo, by, issue, "edited")


def close(hub, repo, by, issue):
    issue.closed = hub.now()
    if isinstance(issue, Pull):
        dequeue(issue, by)
    _announce(hub, repo, by, issue, "closed")


def merge(hub, repo, by, pull, method="merge", message=None):
    message = message or f"Merge pull request #{pull.number} from {repo.owner.login}/{pull.head}"
    pull.base_commit = repo.branches[pull.base]
    pull.merge_commit = repo.git.merge(pull.base, pull.head_commit, message, method)
    pull.merged, pull.merged_by, pull.enqueuer = hub.now(), by, None
    close(hub, repo, by, pull)
    notice_push(hub, repo, by)
    return pull.merge_commit


def dequeue(pull, by):
    if pull.enqueuer:
        pull.enqueuer = None
        pull.removers.append(by)


def comment(hub, repo, by, issue, body):
    issue.comments.append(written := Writing(by, body, hub.now()))
    issue.updated = hub.now()
    _announce_comment(hub, repo, by, issue, written, "created")
    return written


def edit_comment(hub, repo, by, issue, written, body):
    written.edit(body, hub.now())
    _announce_comment(hub, repo, by, issue, written, "edited")


def label(hub, repo, by, issue, name):
    added = repo.labels.setdefault(name.lower(), Label(name))
    if added not in issue.labels:
        issue.labels.append(added)
        issue.events.append(Event("LabeledEvent", by, hub.now(), {"label": {"name": added.name}}))
        _announce(hub, repo, by, issue, "labeled", label=views.label(added))


def draft_review(hub, by, pull, body, comments=(), commit=None):
    """Each comment is (path, line, text). Nobody else sees it until `submit_review`."""
    now = hub.now()
    lines = [LineComment(by, text, now, path=path, line=line) for path, line, text in comments]
    review = Review(by, body, now, state="PENDING", commit=commit or pull.head_commit)
    review.comments = lines
    pull.reviews.append(review)
    return review


def submit_review(hub, repo, pull, review, state):
    review.state = state
    review.submitted = pull.updated = hub.now()
    pull.reviewers = [asked for asked in pull.reviewers if asked is not review.author]
    about = {"pull_request": views.pull(hub, repo, pull)}
    shown = views.review(review) | {"state": state.lower()}
    send = hub.webhooks.send
    send("pull_request_review", repo, review.author, action="submitted", review=shown, **about)
    for line in review.comments:
        facts = {"action": "created", "comment": views.line_comment(line), **about}
        send("pull_request_review_comment", repo, review.author, **facts)


def set_status(hub, repo, by, commit, context, state):
    repo.statuses.append(Status(commit, context, state, by))
    hub.webhooks.send("status", repo, by, sha=commit, context=context, state=state)


def _heading(hub, repo, title):
    return {"number": max(repo.issues, default=0) + 1, "title": title, "updated": hub.now()}


def _open(hub, repo, issue):
    repo.issues[issue.number] = issue
    _announce(hub, repo, issue.author, issue, "opened")
    return issue


def _move_head(repo, pull, commit):
    pull.head_commit = commit
    repo.git.git("update-ref", f"refs/pull/{pull.number}/head", commit)


def _announce(hub, repo, by, issue, action, **facts):
    issue.updated = hub.now()
    if isinstance(issue, Pull):
        facts |= {"number": issue.number, "pull_request": views.pull(hub, repo, issue)}
        hub.webhooks.send("pull_request", repo, by, action=action, **facts)
    else:
        facts |= {"issue": views.issue(hub, repo, issue)}
        hub.webhooks.send("issues", repo, by, action=action, **facts)


def _announce_comment(hub, repo, by, issue, written, action):
    facts = {"issue": views.issue(hub, repo, issue), "comment": views.writing(written)}
    hub.webhooks.send("issue_comment", repo, by, action=action, **facts)
