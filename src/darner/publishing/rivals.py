"""Finds the open pull request that already addresses an issue."""

import hashlib
import re
from collections.abc import Sequence

from darner.forges.repeatable import has_marker, marked
from darner.git.branches import PREFIX
from darner.publishing.handover import Subject
from darner.publishing.outcomes import Skipped
from darner.records.pulls import PullSummary
from darner.records.skips import SkipCode

_CLOSES = r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s{1,8}"
# A shorter name could stand in any text by chance.
_MIN_NAME = 6


def issue_marker(subject: Subject) -> str:
    """The hidden first line of a description, by which a later run knows its issue."""
    return marked("", topic) if (topic := _topic(subject)) else ""


def rival(subject: Subject, pulls: Sequence[PullSummary], repository_url: str) -> Skipped | None:
    topic, naming = _topic(subject), _naming(subject, repository_url)
    for pull in pulls:
        is_darners = pull.same_repository and pull.head_branch.startswith(f"{PREFIX}/")
        if is_darners and topic and has_marker(pull.body, topic):
            return Skipped.of(SkipCode.PULL_REQUEST_OPEN, f"See {pull.url}.")
        if naming and not pull.author.is_bot and naming.search(f"{pull.title}\n{pull.body}"):
            return Skipped.of(SkipCode.ALREADY_ADDRESSED, f"See {pull.url}.")
    return None


def _topic(subject: Subject) -> str:
    if subject.forge_issue is not None:
        return f"fixes/{subject.forge_issue}"
    return subject.id and f"fixes/{hashlib.sha256(subject.id.encode()).hexdigest()[:16]}"


def _naming(subject: Subject, repository_url: str) -> re.Pattern[str] | None:
    """A forge's issue must be closed by the text, since a pull request may merely mention one."""
    names = [name.rstrip("/") for name in (subject.id, *subject.aliases) if len(name) >= _MIN_NAME]
    forms = [rf"(?<![\w-]){re.escape(name)}" for name in names]
    if subject.forge_issue is not None:
        full_name = "/".join(repository_url.split("/")[-2:])
        leads = ("#", "GH-", f"{full_name}#", f"{repository_url}/issues/")
        forms.append(rf"{_CLOSES}(?:{'|'.join(map(re.escape, leads))}){subject.forge_issue}")
    return re.compile(rf"(?:{'|'.join(forms)})(?![\w-])", re.IGNORECASE) if forms else None
