"""Records an issue that is told in words: a finding, or a person's report."""

import hashlib
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import Connection, insert, select, update

from darner.issues.events.occurrences import DEFAULT_ENVIRONMENT
from darner.issues.lookup import IssueRow, find_issue
from darner.issues.milestones import Mark, mark_issue
from darner.projects.projects import lock_project
from darner.projects.resources import ensure_resource, resources_of
from darner.proof.commands.folder import holds
from darner.records.diagnosis import Category
from darner.records.excerpts import one_line
from darner.records.finding import Finding, rank
from darner.records.pulls import Target
from darner.records.statuses import Channel, IssueStatus
from darner.records.storing import from_document, to_document
from darner.records.ways import way_of
from darner.store.columns import new_id
from darner.store.tables.issues import issues
from darner.store.tables.projects import projects
from darner.store.tables.told import told_issues

_MAX_TITLE = 200


@dataclass(frozen=True, kw_only=True)
class Told:
    """Its texts have their secrets hidden. The channel's `Way` gives the kind of task."""

    channel: Channel
    # The source's lasting name for it, such as a finding's fingerprint.
    key: str
    title: str
    # What the model is asked. Findings speak for themselves, and need none.
    text: str = ""
    # Of a report, what the reporter wrote. `text` is then what others did.
    own_words: str = ""
    findings: tuple[Finding, ...] = ()
    # By default, the worst finding's.
    culprit: str | None = None
    url: str | None = None
    # By default, the one that holds the worst finding, or else the widest.
    resource_id: str | None = None
    # What a run reads. By default the target's head, the worst finding's, or production's.
    commit: str | None = None
    target: Target | None = None
    # The scan or upload that saw it. Only a new one counts, or brings a resolved issue back.
    sighting: str | None = None
    # Whether the repository is private, if the source knows. A run asks the forge again.
    private: bool | None = None

    @property
    def worst_first(self) -> list[Finding]:
        return sorted(self.findings, key=lambda one: -rank(one.severity))

    @property
    def finding(self) -> Finding | None:
        return next(iter(self.worst_first), None)

    @property
    def has_security_impact(self) -> bool:
        return any(
            one.security_impact or one.category is Category.SECURITY for one in self.findings
        )


class Novelty(StrEnum):
    NEW = "new"
    DUPLICATE = "duplicate"
    # Its issue is ignored.
    SILENCED = "silenced"
    CAME_BACK = "came_back"


@dataclass(frozen=True)
class Recorded:
    issue_id: str
    novelty: Novelty


def record_told(connection: Connection, project_id: str, told: Told, now: float) -> Recorded:
    """One issue for each project, channel and key. `runs.starting.start_told` starts its run."""
    lock_project(connection, project_id)
    if (known := _known(connection, project_id, told)) is None:
        return Recorded(_add(connection, project_id, told, now), Novelty.NEW)
    issue, earlier = known
    novelty = _novelty(issue, earlier, told)
    if told.sighting != earlier.sighting:
        seen = {"event_count": issue.event_count + 1, "last_seen_at": now}
        if novelty is Novelty.CAME_BACK:
            seen |= {"status": IssueStatus.OPEN, "resolved_at": None, "regressed_at": now}
            mark_issue(connection, issue.id, Mark.REGRESSED, now)
        connection.execute(update(issues).filter_by(id=issue.id).values(seen))
    if told != earlier:
        own = update(told_issues).filter_by(**_identity(project_id, told))
        connection.execute(own.values(_telling(told)))
    return Recorded(issue.id, novelty)


def novelty_of(connection: Connection, project_id: str, told: Told) -> Novelty:
    """What `record_told` would answer. It records nothing."""
    known = _known(connection, project_id, told)
    return _novelty(*known, told) if known else Novelty.NEW


def told_of(connection: Connection, issue_id: str) -> Told | None:
    saved = connection.scalar(select(told_issues.c.told).filter_by(issue_id=issue_id))
    return from_document(saved, Told) if saved else None


def note_demonstrated(connection: Connection, issue_id: str) -> None:
    connection.execute(update(told_issues).filter_by(issue_id=issue_id).values(demonstrated=True))


def resource_holding(connection: Connection, project_id: str, path: str | None) -> str:
    """The id of the resource whose root is nearest to the path, or else of the widest."""
    if not (known := sorted(resources_of(connection, project_id), key=lambda one: len(one.root))):
        name = connection.execute(select(projects.c.name).filter_by(id=project_id)).scalar_one()
        return ensure_resource(connection, project_id, name)
    holders = [one for one in known if path and holds(one.root, path)]
    return max(holders, key=lambda one: len(one.root), default=known[0]).id


def _novelty(issue: IssueRow, earlier: Told, told: Told) -> Novelty:
    if issue.status == IssueStatus.IGNORED:
        return Novelty.SILENCED
    is_back = issue.status == IssueStatus.RESOLVED and told.sighting != earlier.sighting
    return Novelty.CAME_BACK if is_back else Novelty.DUPLICATE


def _known(connection: Connection, project_id: str, told: Told) -> tuple[IssueRow, Told] | None:
    own = select(told_issues).filter_by(**_identity(project_id, told))
    if (row := connection.execute(own).first()) is None:
        return None
    return find_issue(connection, row.issue_id), from_document(row.told, Told)


def _add(connection: Connection, project_id: str, told: Told, now: float) -> str:
    finding = told.finding
    path, culprit = (finding.path, finding.culprit) if finding else (None, None)
    connection.execute(
        insert(issues).values(
            id=(issue_id := new_id()),
            project_id=project_id,
            resource_id=told.resource_id or resource_holding(connection, project_id, path),
            environment=DEFAULT_ENVIRONMENT,
            source=way_of(told.channel).source,
            channel=told.channel,
            exception=False,
            public=False,
            title=one_line(told.title, _MAX_TITLE),
            culprit=told.culprit or culprit,
            status=IssueStatus.OPEN,
            event_count=int(told.sighting is not None),
            first_seen_at=now,
            last_seen_at=now,
            url=told.url,
        )
    )
    row = {"issue_id": issue_id, **_identity(project_id, told), **_telling(told)}
    connection.execute(insert(told_issues).values(row))
    return issue_id


def _identity(project_id: str, told: Told) -> dict[str, str]:
    key = hashlib.sha256(ascii(told.key).encode()).hexdigest()
    return {"project_id": project_id, "channel": told.channel, "key": key}


def _telling(told: Told) -> dict[str, object]:
    return {
        "told": to_document(told),
        "severity": told.finding and told.finding.severity,
        "discloses": told.has_security_impact and told.private is False,
    }
