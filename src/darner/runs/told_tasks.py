"""The task of an issue that is told in words, and the commit that it is read in."""

from sqlalchemy import Connection, select

from darner.git.repository import Repository
from darner.issues.told import Told
from darner.policy.files.flagged_secrets import is_about_a_secret
from darner.records.excerpts import excerpt
from darner.records.finding import Finding
from darner.records.skips import SkipCode
from darner.records.source import Origin, SourceCode, SourceCommit, SourceUnavailable
from darner.records.task import Lines, Place, Task
from darner.records.ways import way_of
from darner.store.tables.runs import runs

_MAX_PART = 2_000


def task_of(told: Told) -> Task:
    findings = told.worst_first
    return Task(
        way_of(told.channel).task,
        text="\n\n".join(filter(None, [*map(_worded, findings), told.text])),
        own_words=told.own_words,
        places=tuple(Place(finding.path, finding.line) for finding in findings),
        secrets_at=tuple(
            Lines(commit, one.path, one.line, one.end_line or one.line)
            for one in findings
            if one.line and (commit := one.commit or told.commit) and is_about_a_secret(one)
        ),
    )


def commit_to_read(connection: Connection, issue_id: str, told: Told) -> str | None:
    """None for the production branch's head, as after a fix that could not be carried there."""
    stale = select(runs.c.id).filter_by(issue_id=issue_id, pull_request_skipped=SkipCode.BASE_MOVED)
    found_in = told.commit or (told.finding.commit if told.finding else None)
    return None if connection.scalar(stale) else found_in


def source_on(
    repository: Repository, head: str, commit: str | None
) -> SourceCommit | SourceUnavailable:
    """A fix is carried to `head`, so it can only start from a commit that `head` holds."""
    found = repository.find_commit(commit) if commit else head
    if found and repository.holds(head, found):
        return SourceCommit(found, Origin.REPOSITORY)
    return SourceUnavailable(SourceCode.COMMIT_NOT_ON_PRODUCTION_BRANCH)


def _worded(finding: Finding) -> str:
    within = f", in {finding.symbol}" if finding.symbol else ""
    lines = [
        f"Finding: {finding.title}",
        f"Rule: {finding.rule} ({finding.scanner}, {finding.severity})",
        f"Place: {finding.place}{within}",
        finding.explanation,
        finding.code and f"Code:\n{finding.code}",
    ]
    return "\n".join(excerpt(line, _MAX_PART, head=1) for line in lines if line)
