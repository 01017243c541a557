"""Finds the commits and folders that a scan covers: each resource's, since it was last read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, select

from darner.issues.deploys.deployments import newest_deployments
from darner.projects.links import Link
from darner.projects.quality_starts import quality_since
from darner.proof.commands.folder import holds
from darner.sources.quality.gathering import ScanRow, live_in_production
from darner.sources.quality.states import ScanStatus
from darner.store.tables.deployments import deployments
from darner.store.tables.projects import resources
from darner.store.tables.scans import scan_deploys, scans

_EARLIER_COMMITS = 10

# Whether the first commit is the second, or comes after it.
Descends = Callable[[str, str], bool]


@dataclass(frozen=True)
class Rollouts:
    """One resource's gathered deploys. `first` is its first commit since Code Quality came on.

    Up to each commit in `settled`, its code was read, or shipped while Code Quality was off.
    """

    root: str
    deployment_ids: Sequence[str]
    first: str
    head: str
    settled: Sequence[str]


@dataclass(frozen=True)
class Span:
    """`base` is None for a first deploy, and `head` itself when there is nothing new."""

    base: str | None
    head: str
    roots: list[str]
    deployment_ids: list[str]

    def covers(self, path: str) -> bool:
        return any(holds(root, path) for root in self.roots)


def first_span(gathered: Sequence[Rollouts], descends: Descends) -> Span:
    """The first resource's, shared by those that went between the same two commits."""
    ends = [(_base_of(one, descends), one.head) for one in gathered]
    alike = [one for one, own in zip(gathered, ends, strict=True) if own == ends[0]]
    ids = [deployment_id for one in alike for deployment_id in one.deployment_ids]
    return Span(*ends[0], sorted({one.root for one in alike}), ids)


def _base_of(one: Rollouts, descends: Descends) -> str | None:
    head = one.head
    if any(descends(commit, head) for commit in one.settled):
        return head
    base = None
    for commit in one.settled:
        if descends(head, commit) and (base is None or descends(commit, base)):
            base = commit
    return base or (one.first if one.first != head and descends(head, one.first) else None)


def rollouts_of(connection: Connection, scan: ScanRow, link: Link) -> list[Rollouts]:
    """The resource that was deployed first comes first."""
    since = quality_since(connection, scan.project_id) or 0
    ever = (
        select(deployments.c.id, deployments.c.resource_id, deployments.c.commit_sha)
        .join(scan_deploys, scan_deploys.c.deployment_id == deployments.c.id)
        .order_by(deployments.c.finished_at, deployments.c.id)
    )
    deploys, found = connection.execute(ever.where(scan_deploys.c.scan_id == scan.id)).all(), []
    for resource_id in dict.fromkeys(deploy.resource_id for deploy in deploys):
        own = [deploy for deploy in deploys if deploy.resource_id == resource_id]
        root = connection.scalar(select(resources.c.root).filter_by(id=resource_id))
        root = root or link.root_directory
        settled = [
            *_read_up_to(connection, scan.project_id, root),
            *_shipped_while_off(connection, scan.project_id, resource_id, since),
        ]
        while_on = deployments.c.resource_id == resource_id, deployments.c.finished_at >= since
        first = connection.execute(ever.where(*while_on).limit(1)).one().commit_sha
        ids = [deploy.id for deploy in own]
        found.append(Rollouts(root, ids, first, own[-1].commit_sha, [*dict.fromkeys(settled)]))
    return found


def _read_up_to(connection: Connection, project_id: str, root: str) -> list[str]:
    """A scan that failed got no further than its base, so the next one covers its commits."""
    ended = select(scans.c.status, scans.c.roots, scans.c.base_sha, scans.c.head_sha)
    ended = ended.filter_by(project_id=project_id, due_at=None).where(scans.c.head_sha.is_not(None))
    reached: dict[str, None] = {}
    with connection.execute(ended.order_by(scans.c.requested_at.desc())) as earlier:
        for scan in earlier:
            commit = scan.head_sha if scan.status == ScanStatus.COMPLETED else scan.base_sha
            if commit and any(holds(folder, root) for folder in scan.roots):
                reached[commit] = None
            if len(reached) == _EARLIER_COMMITS:
                break
    return [*reached]


def _shipped_while_off(
    connection: Connection, project_id: str, resource_id: str, since: float
) -> list[str]:
    found = newest_deployments(
        connection,
        live_in_production(connection, project_id),
        deployments.c.resource_id == resource_id,
        deployments.c.finished_at < since,
        deployments.c.commit_sha.is_not(None),
        limit=_EARLIER_COMMITS,
    )
    return [one.commit_sha for one in found if one.commit_sha]
