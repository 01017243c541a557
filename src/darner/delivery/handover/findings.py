"""What keeps the fix of a finding from being written, or from going out."""

from sqlalchemy import Connection, select

from darner.delivery.pulls.rows import opened_of
from darner.issues.told import told_of
from darner.projects.links import Link
from darner.publishing.outcomes import Skipped
from darner.records.diagnosis import Category, Diagnosis
from darner.records.pulls import PullState
from darner.records.skips import SkipCode
from darner.store.tables.pull_requests import pull_requests
from darner.store.tables.told import told_issues


def is_about_security(
    connection: Connection, issue_id: str, diagnosis: Diagnosis | None = None
) -> bool:
    """By its scanner's word, or by that of the model that looked closer."""
    told = told_of(connection, issue_id)
    if not (told and told.findings):
        return False
    return told.has_security_impact or bool(diagnosis and diagnosis.category is Category.SECURITY)


def duplicate_in_repository(connection: Connection, issue_id: str, link: Link) -> Skipped | None:
    """Projects that share a repository are each told of the same finding."""
    own, other = told_issues.alias(), told_issues.alias()
    same = (other.c.key == own.c.key) & (other.c.channel == own.c.channel)
    theirs = own.join(other, same).join(pull_requests, pull_requests.c.issue_id == other.c.issue_id)
    found = select(pull_requests).select_from(theirs)
    found = found.where(
        own.c.issue_id == issue_id,
        other.c.project_id != own.c.project_id,
        pull_requests.c.repository == link.repository_key,
        pull_requests.c.state == PullState.OPEN,
    )
    pull = connection.execute(found).first()
    return (
        Skipped.of(SkipCode.DUPLICATE_IN_REPOSITORY, f"See {opened_of(pull).url}.")
        if pull
        else None
    )
