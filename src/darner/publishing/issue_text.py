"""A forge's issue as a task."""

from collections.abc import Collection

from darner.forges.records import ForgeIssue, IssueComment
from darner.records.excerpts import excerpt, hidden_excerpt
from darner.records.pulls import Person
from darner.records.task import Task
from darner.redaction.personal import StandIns
from darner.redaction.redactor import Redactor

MAX_CHARACTERS = 20_000
_MAX_BODY = 12_000
_MAX_COMMENT = 4_000
_MAX_COMMENTS = 20


def readable_comments(issue: ForgeIssue) -> list[IssueComment]:
    """The latest by people."""
    return [one for one in issue.comments if one.text and not one.author.is_bot][-_MAX_COMMENTS:]


def issue_task(
    issue: ForgeIssue, redactor: Redactor, maintainers: Collection[str] | None = None
) -> Task:
    """The title, the body and the latest comments that fit, with secrets and personal data hidden.

    Given the logins of `maintainers`, it says of each author whether they are one.
    """

    stand_ins = StandIns()

    def hide(part: str) -> str:
        # `redactor.event` would leave personal data that stands only in a message.
        shown = redactor.text(part)
        stand_ins.learn(shown)
        return stand_ins.swap(shown)

    def quoted(what: str, author: Person, text: str, limit: int) -> str:
        """Every line is quoted, so none can pass for another author's heading."""
        role = "maintainer" if author.login in (maintainers or ()) else "not a maintainer"
        heading = f"{what} by {author.login}{'' if maintainers is None else f' ({role})'}:"
        lines = hidden_excerpt(text, hide, limit, head=0.7).splitlines()
        # The marks alone could treble a text of blank lines.
        return excerpt("\n> ".join([heading, *lines]), limit + limit // 10, head=0.7)

    opening = quoted("Issue", issue.author, f"{issue.title}\n\n{issue.body or ''}", _MAX_BODY)
    kept: list[str] = []
    for comment in reversed(readable_comments(issue)):
        part = quoted("Comment", comment.author, comment.text or "", _MAX_COMMENT)
        if len(opening) + sum(map(len, kept)) + len(part) > MAX_CHARACTERS:
            break
        kept.insert(0, part)
    return Task("text", text="\n\n".join([opening, *kept]))
