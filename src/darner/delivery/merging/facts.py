"""What darner's own records say for or against merging a fix."""

from dataclasses import replace

from sqlalchemy import Connection, select

from darner.delivery.handover.progress import progress_of
from darner.delivery.lineage.holds import lineage_holds
from darner.delivery.pulls.asks import AskKind, open_asks
from darner.issues.lookup import find_issue
from darner.policy.merging.provenance import provenance_holds
from darner.projects.access import Role
from darner.projects.forge.accounts import account_of
from darner.projects.links import Link
from darner.projects.merging import merging_since
from darner.projects.settings import settings_of
from darner.records.holds import HoldCode, hold
from darner.records.merging import MergeRecord, Provenance
from darner.records.source import Origin
from darner.records.statuses import Autonomy, Channel, CiState, IssueSource, IssueStatus, RunTrigger
from darner.records.stops import MergeStop
from darner.records.ways import way_of
from darner.store.tables.forges import forge_logins
from darner.store.tables.projects import members, people
from darner.store.tables.pull_requests import PullRow, pull_asks
from darner.store.tables.runs import runs


def provenance_to_merge(connection: Connection, run_id: str, link: Link) -> Provenance | None:
    """None unless the run's fix opens as darner's to merge. An approval is leave to open only."""
    run = connection.execute(select(runs).filter_by(id=run_id)).one()
    provenance = _provenance(connection, run_id)
    may_merge = (
        run.autonomy == Autonomy.MERGE
        and run.created_at >= merging_since(connection, run.project_id)
        and run.trigger not in (RunTrigger.REVISION, RunTrigger.REVERT)
        and settings_of(connection, run.project_id).merges
        and link.repository_id is not None
        and progress_of(connection, run_id).approval is None
        and way_of(provenance.channel).may_merge
    )
    return provenance if may_merge else None


def as_it_stands(
    connection: Connection, pull: PullRow, fix: MergeRecord, link: Link, now: float
) -> MergeRecord:
    """With all that has come to light since it opened. Nothing that held it is ever taken away."""
    if fix.ended_at is not None:
        return fix
    holds = [*fix.holds, *lineage_holds(connection, pull.run_id, now)]
    if (provenance := _provenance(connection, pull.run_id)) != fix.provenance:
        holds += provenance_holds(provenance)
    if progress_of(connection, pull.run_id).approval:
        holds.append(hold(HoldCode.PERSON_MERGES))
    if _is_questioned(connection, pull.run_id):
        holds.append(hold(HoldCode.CHANGES_REQUESTED))
    if is_issue_closed(connection, pull.run_id):
        holds.append(hold(HoldCode.ISSUE_CLOSED))
    is_astray = fix.base_branch != link.production_branch
    return replace(
        fix,
        holds=tuple(dict.fromkeys(holds)),
        may_revise=may_revise(connection, pull),
        stop=fix.stop or (MergeStop.SETTINGS_CHANGED if is_astray else None),
    )


def may_revise(connection: Connection, pull: PullRow) -> bool:
    """The one revision for failed CI is asked for as its result comes in."""
    is_coming = pull.ci in (CiState.DUE, CiState.AWAITED) or pull.revision_id
    return bool(is_coming or open_asks(connection, pull.run_id, AskKind.REVISION))


def is_issue_closed(connection: Connection, run_id: str) -> bool:
    issue_id = connection.execute(select(runs.c.issue_id).filter_by(id=run_id)).scalar_one()
    return bool(find_issue(connection, issue_id).status != IssueStatus.OPEN)


def owners_on_the_forge(connection: Connection, link: Link) -> tuple[str, ...]:
    """The logins of the project's owners, among whom the instance's counts."""
    account = account_of(connection, link)
    owners = select(members.c.person_id).filter_by(project_id=link.project_id, role=Role.OWNER)
    known = select(forge_logins.c.login).filter_by(url=account and account.url).join(people)
    theirs = known.where(people.c.operator | people.c.id.in_(owners))
    return tuple(sorted(set(connection.scalars(theirs))))


def _provenance(connection: Connection, run_id: str) -> Provenance:
    run = connection.execute(select(runs).filter_by(id=run_id)).one()
    issue = find_issue(connection, run.issue_id)
    return Provenance(
        IssueSource(issue.source),
        # The run may have been given any of the issue's events.
        Channel.LOG if issue.logged else Channel(issue.channel),
        Origin(run.source_origin or Origin.REPOSITORY),
        public=run.public or issue.public,
    )


def _is_questioned(connection: Connection, run_id: str) -> bool:
    """Someone with write access asked for a revision, whether or not one came of it."""
    asks = select(pull_asks.c.id).filter_by(run_id=run_id)
    theirs = asks.where(pull_asks.c.kind != AskKind.CI, pull_asks.c.asked_by.is_not(None))
    return connection.scalar(theirs) is not None
