"""Puts a project and its issue into publishing's words."""

from dataclasses import replace

from sqlalchemy import Connection, select

from darner.issues.told import told_of
from darner.projects.forge.accounts import forge_of
from darner.projects.instance import Instance
from darner.projects.links import Link
from darner.projects.mirrors import mirror_of
from darner.projects.secrets import redactor_for
from darner.projects.settings import Settings
from darner.publishing.destination import Destination
from darner.publishing.handover import Subject, Terms, Trust
from darner.records.task import Task
from darner.runs.brief import rules_of
from darner.store.tables.forges import forge_issues
from darner.store.tables.issues import issues
from darner.store.tables.projects import resources

_SHORT_ID = 8


def destination_of(instance: Instance, link: Link | None) -> Destination | None:
    """None where no forge is linked."""
    if not (link and (forge := forge_of(instance, link))):
        return None
    return Destination(forge, mirror_of(instance, link), redactor_for(instance, link.project_id))


def terms_of(settings: Settings, link: Link, jobs_read: str | None = None) -> Terms:
    """Publishing finds out for itself whether the repository is public."""
    trust = Trust(
        settings.allow_ungated_workflows, settings.trusted_jobs, settings.trusted_ci, jobs_read
    )
    return Terms(rules_of(settings, public=False), trust, link.repository_id)


def subject_of(
    connection: Connection, issue_id: str, link: Link, task: Task | None = None
) -> Subject:
    """Without the task, it only tells which pull requests address the issue."""
    whole = select(issues, resources.c.name, resources.c.type.label("resource_type"))
    issue = connection.execute(whole.join(resources).where(issues.c.id == issue_id)).one()
    subject = replace(Subject.of(task) if task else Subject(), id=issue_id[:_SHORT_ID])
    asked = select(forge_issues.c.number).filter_by(issue_id=issue_id)
    if number := connection.scalar(asked.filter_by(repository=link.repository_key)):
        return replace(subject, forge_issue=number)
    findings = told.worst_first if (told := told_of(connection, issue_id)) else ()
    # Many findings can share one page.
    is_named_by_url = issue.url and not findings
    return replace(
        subject,
        aliases=(issue_id, issue.url) if is_named_by_url else (issue_id,),
        url=issue.url,
        findings=tuple(findings),
        public=issue.public,
        resource=f"{issue.resource_type.replace('_', ' ')} {issue.name}",
        event_count=issue.event_count or None,
        first_seen=issue.first_seen_at,
        last_seen=issue.last_seen_at,
    )
