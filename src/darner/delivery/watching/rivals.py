"""A merged fix that is not live yet keeps another for the same error from opening."""

from darner.delivery.watching.merges import repository_with, why_absent
from darner.delivery.watching.watches import all_fixes
from darner.issues.lookup import IssueRow, find_issue
from darner.projects.instance import Instance
from darner.projects.links import Link
from darner.publishing.outcomes import Skipped
from darner.records.lineage import DeployWait
from darner.records.skips import SkipCode
from darner.records.ways import way_of
from darner.runs.outcomes import opened_since
from darner.store.database import AnyRow
from darner.store.tables.lineage import watches
from darner.store.tables.runs import runs

_WILL_TELL = (DeployWait.AWAITING_DEPLOY, DeployWait.SETTLING, DeployWait.REPOSITORY_UNREADABLE)


def merged_rival(instance: Instance, link: Link, issue_id: str) -> Skipped | None:
    with instance.database.read() as connection:
        issue = find_issue(connection, issue_id)
        waiting = all_fixes().where(runs.c.issue_id == issue.id, watches.c.waiting.is_not(None))
        fixes = connection.execute(waiting).all()
    for fix in fixes:
        if fix.repository == link.repository_key and stands_in_the_way(fix, issue):
            repository = repository_with(instance, link, [fix.merge_commit])
            tip = repository.tip(link.production_branch)
            if not (tip and fix.patch and why_absent(repository, fix, tip)):
                detail = f"{fix.opened['url']} is merged, and is not known to be live yet."
                remedy = f"Deploy it. `darner show {fix.run_id}` says what darner waits for."
                return Skipped(SkipCode.PULL_REQUEST_OPEN, detail, remedy)
    return None


def stands_in_the_way(fix: AnyRow, issue: IssueRow) -> bool:
    """Where darner can't see deploys, a person resolves the issue, and its return is news."""
    if way_of(issue.channel).resolves_at_merge:
        return False
    return fix.waiting in _WILL_TELL or (opened_since(issue) or 0) <= fix.merged_at
