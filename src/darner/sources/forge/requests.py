"""Reads a request for a fix from the forge: who asked, and what the issue said then."""

from contextlib import suppress
from dataclasses import dataclass, replace

from darner.forges.interface import Forge, PermissionMissing, Rejected
from darner.forges.mentions import has_command
from darner.forges.records import Commented, ForgeIssue, Happening, IssueComment, Labeled, Reviewed
from darner.projects.settings import FixRequests
from darner.publishing.issue_text import issue_task, readable_comments
from darner.records.excerpts import one_line
from darner.records.statuses import RunTrigger
from darner.redaction.redactor import Redactor
from darner.sources.forge.eligibility import Asking

_MAX_TITLE = 200


@dataclass(frozen=True, kw_only=True)
class Request:
    """Its texts have their secrets hidden. A stranger's has no `text`."""

    asking: Asking
    by: str | None
    number: int
    url: str
    title: str
    text: str = ""


def as_request(happening: Happening, rules: FixRequests, login: str) -> Commented | Labeled | None:
    """The happening, if it asks for a fix. `login` is darner's."""
    if isinstance(happening, Labeled):
        triggers = map(str.casefold, rules.trigger_labels)
        return happening if happening.label.casefold() in triggers else None
    if isinstance(happening, Commented) and not happening.on_pull:
        return happening if has_command(happening.text, login, "fix") else None
    return None


def asking_of(forge: Forge, asked: Commented | Reviewed | Labeled) -> Asking:
    """As far as who asked can tell. Anyone with write access can edit anyone's comment."""
    is_command = not isinstance(asked, Labeled)
    by_bot = asked.by.is_bot or asked.by.login.casefold() == forge.own_login().casefold()
    return Asking(
        trigger=RunTrigger.COMMAND if is_command else RunTrigger.LABEL,
        by_bot=by_bot,
        edited=not isinstance(asked, Labeled) and asked.edited,
        can_write=not by_bot and _can_write(forge, asked.by.login),
    )


def read_request(
    forge: Forge, asked: Commented | Labeled, asking: Asking, redactor: Redactor
) -> Request | None:
    """None when the issue is gone."""
    if (issue := forge.issue(asked.number, asked.at)) is None:
        return None
    if issue.body is None and asking.can_write and _can_write(forge, issue.author.login):
        # The only outsider who can edit a body is its author, and this one is no outsider.
        issue = replace(issue, body=(forge.issue(asked.number) or issue).body)
    if isinstance(asked, Commented):
        # Last, so that it is never the comment that does not fit.
        others = (one for one in issue.comments if (one.author, one.at) != (asked.by, asked.at))
        issue = replace(issue, comments=(*others, IssueComment(asked.by, asked.at, asked.text)))
    return request_on(forge, issue, asking, None if asking.edited else asked.by.login, redactor)


def request_on(
    forge: Forge, issue: ForgeIssue, asking: Asking, by: str | None, redactor: Redactor
) -> Request:
    is_known = issue.title is not None and issue.body is not None
    request = Request(
        asking=replace(asking, issue_is_open=issue.is_open, text_is_known=is_known),
        by=by,
        number=issue.number,
        url=issue.url,
        title=one_line(redactor.text(issue.title or f"Issue {issue.number}"), _MAX_TITLE),
    )
    if not (asking.can_write and is_known):
        return request
    authors = {issue.author.login, *(one.author.login for one in readable_comments(issue))}
    maintainers = {login for login in authors if _can_write(forge, login)}
    return replace(request, text=issue_task(issue, redactor, maintainers).text)


def _can_write(forge: Forge, login: str) -> bool:
    """Where the forge won't say, they can't."""
    with suppress(PermissionMissing, Rejected):
        return bool(login) and forge.role(login).can_write
    return False
