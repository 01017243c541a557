"""Settles a run's brief from its issue and its repository."""

from dataclasses import dataclass, replace

from sqlalchemy import select

from darner.errors.stored import encode_event
from darner.git.repository import Repository
from darner.issues.deploys.attribution import source_of
from darner.issues.deploys.build_tasks import build_task
from darner.issues.events.samples import latest_event
from darner.issues.lookup import find_issue
from darner.issues.told import told_of
from darner.projects.links import Link
from darner.projects.settings import settings_of
from darner.records.failures import FailureCode
from darner.records.skips import SkipCode
from darner.records.source import (
    Origin,
    SourceCode,
    SourceCommit,
    SourcePending,
    SourceUnavailable,
)
from darner.records.statuses import Autonomy
from darner.records.ways import way_of
from darner.runs.brief import Brief, rules_of, save_brief
from darner.runs.claim import Claim, Wait
from darner.runs.endings import Ending
from darner.runs.lineages import parent_of, refusal_of
from darner.runs.targets import target_of
from darner.runs.told_tasks import commit_to_read, source_on, task_of
from darner.store.tables.runs import run_tasks

# A rollout often settles long before the time that it may take.
_ASK_AGAIN_SECONDS = 10


def settle_brief(
    claim: Claim, link: Link | None, repository: Repository | None, *, public: bool
) -> Brief:
    """`repository` has just been fetched, and is None if that failed."""
    run = claim.run
    with claim.instance.database.read() as connection:
        settings = settings_of(connection, run.project_id)
        way = way_of(find_issue(connection, run.issue_id).channel)
    head = repository.tip(link.production_branch) if link and repository else None
    code = _Code(link, repository, head) if link and repository and head else None
    read = {"error": _of_error, "build": _of_build}.get(way.task, _of_words)
    brief, found = read(claim, code)
    unread = SourceCode.REPOSITORY_UNREADABLE if link else SourceCode.NO_REPOSITORY
    source = found if code and found else SourceUnavailable(unread)
    if brief.stated and isinstance(source, SourceUnavailable):
        claim.note(**_source_columns(source, None))
        raise Ending.skipping(SkipCode.SOURCE_UNAVAILABLE)
    with claim.write(**_source_columns(source, head)) as connection:
        brief = replace(
            brief,
            repository=link.identity if link else None,
            base=brief.base or head,
            rules=rules_of(settings, public=public),
            diagnose_only=Autonomy.DIAGNOSE_ONLY in (run.autonomy, settings.autonomy),
            parent=parent_of(connection, run.id),
            refusal=refusal_of(connection, run.id),
        )
        save_brief(connection, run.id, brief)
    return brief


@dataclass(frozen=True)
class _Code:
    """`head` is the production branch's."""

    link: Link
    repository: Repository
    head: str


_Reading = tuple[Brief, SourceCommit | SourceUnavailable | None]


def _of_error(claim: Claim, code: _Code | None) -> _Reading:
    instance, run = claim.instance, claim.run
    with instance.database.read() as connection:
        if not (event := latest_event(connection, run.issue_id)):
            raise Ending.failed(FailureCode.ISSUE_NOT_FOUND)
    if code is None:
        return Brief(event=encode_event(event)), None
    source = source_of(instance, run.issue_id, code.link, code.repository, run.started_at)
    if isinstance(source, SourcePending):
        raise Wait(None, min(source.until - instance.now(), _ASK_AGAIN_SECONDS))
    deployed = source.sha if isinstance(source, SourceCommit) else None
    return Brief(event=encode_event(event), deployed=deployed), source


def _of_build(claim: Claim, code: _Code | None) -> _Reading:
    link, repository = (code.link, code.repository) if code else (None, None)
    task, source = build_task(claim.instance, claim.run.issue_id, link, repository)
    return Brief(stated=task), source


def _of_words(claim: Claim, code: _Code | None) -> _Reading:
    """A forge's issue is read anew for each request, so its words are the run's own."""
    run = claim.run
    with claim.instance.database.read() as connection:
        text = connection.scalar(select(run_tasks.c.text).filter_by(run_id=run.id))
        told, target = told_of(connection, run.issue_id), target_of(connection, run.id)
        commit = commit_to_read(connection, run.issue_id, told) if told else None
    if not (text or told):
        raise Ending.failed(FailureCode.ISSUE_NOT_FOUND)
    brief = Brief(stated=task_of(told), target=target) if told else Brief(text=text or "")
    if code is None:
        return brief, None
    tip = code.repository.tip(target.branch) if target else code.head
    source = source_on(code.repository, tip or code.head, target.head if target else commit)
    return replace(brief, base=source.sha if isinstance(source, SourceCommit) else None), source


def _source_columns(
    source: SourceCommit | SourceUnavailable, head: str | None
) -> dict[str, str | None]:
    if isinstance(source, SourceCommit):
        read = {"source_sha": source.sha, "source_origin": source.origin}
        return {**read, "deployment_id": source.deployment_id}
    return {
        "source_sha": head,
        "source_origin": head and Origin.REPOSITORY,
        "source_reason": source.reason,
        "deployment_id": source.deployment_id,
    }
