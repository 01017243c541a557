"""How a fix can land without carrying a CI skip into the base branch."""

from darner.policy.merging.case import Case
from darner.policy.wording.posted_text import skips_ci
from darner.records.base_branch import Landing, MergeMethod

# For an empty message, a forge would use its own default, which can quote anything.
_PLAIN_BODY = "Merged by darner."


def landing_for(case: Case) -> Landing | None:
    """A squash if it is allowed, since only darner's own words then reach the branch."""
    pull, messages = case.pull, {commit.id: commit.message for commit in case.standing.commits}
    first = next(messages[commit] for commit in case.fix.commits if commit in messages)
    subject, *lines = first.split("\n")
    title = f"{subject if skips_ci(pull.title) else pull.title} (#{pull.number})"
    body = "\n".join(line for line in lines if not skips_ci(line)).strip() or _PLAIN_BODY
    lands = {
        MergeMethod.SQUASH: [title, body],
        MergeMethod.MERGE: [title, body, *messages.values()],
        # Gitea can reword a rebase's last commit from the pull request's texts.
        MergeMethod.REBASE: [pull.title, pull.body, *messages.values()],
    }
    for method, texts in lands.items():
        if method in case.base.methods and not skips_ci("\n".join(texts)):
            return Landing(case.fix.judged, method, title, body)
    return None


def queue_would_skip_ci(case: Case) -> bool:
    if (queue := case.base.queue) is None:
        return False
    texts = [case.pull.title, case.pull.body if queue.lands_description else ""]
    texts += [commit.message for commit in case.standing.commits if queue.lands_commit_messages]
    return any(map(skips_ci, texts))
