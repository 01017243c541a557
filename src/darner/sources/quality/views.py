"""Scans as the API shows them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import Connection, select

from darner.fixing.hiding import hide_fields
from darner.projects.access import Caller
from darner.projects.fields import IdPrefix, Moment, Uuid
from darner.projects.instance import Instance
from darner.projects.lists import Listed, ListQuery
from darner.projects.secrets import redactor_for
from darner.records.codes import Code
from darner.records.conversation import Usage
from darner.records.diagnosis import Category
from darner.records.failures import FailureCode
from darner.records.refusals import NotFound
from darner.records.review import Severity
from darner.records.statuses import ResourceType
from darner.redaction.redactor import Redactor
from darner.runs.spending import usages_of
from darner.sources.quality.billing import Billed, bills_of
from darner.sources.quality.gathering import ScanRow
from darner.sources.quality.states import Fate, ScanOutcome, ScanStatus, WaitingReason
from darner.store.database import among
from darner.store.paging import Order, read_page
from darner.store.tables.deployments import deployments
from darner.store.tables.projects import resources
from darner.store.tables.scans import scan_deploys, scan_findings, scans


class ScannedDeploy(BaseModel):
    resource_type: ResourceType
    resource_id: Uuid
    resource_name: str
    deployment_id: Uuid


class ScanCounts(BaseModel):
    """`found` is the sum of the others."""

    found: int
    created: int = Field(default=0, description="New issues, and resolved ones that came back.")
    duplicate: int = Field(default=0, description="Their issues were open already.")
    suppressed: int = Field(default=0, description="Ignored, or below `min_severity`.")
    capped: int = Field(default=0, description="Past the month's allowance.")
    rejected: int = Field(description="Not confirmed by the second reading.")


class ScanFinding(BaseModel):
    fate: Fate
    issue_id: Uuid | None
    rule: str
    title: str
    explanation: str
    path: str
    line: int | None
    symbol: str | None
    severity: Severity
    category: Category
    security_impact: bool


class ScanView(BaseModel):
    id: Uuid | None = Field(description="Null while it waits.")
    project_id: Uuid
    source: Literal["deployment"] = "deployment"
    status: ScanStatus
    outcome: ScanOutcome | None
    waiting_reason: WaitingReason | None = Field(description="Null while it gathers deploys.")
    failure_code: FailureCode | None
    message: str = Field(description="Where it stands, in words.")
    repository_id: int | None
    base_sha: str | None
    head_sha: str | None
    resources: list[ScannedDeploy] = Field(description="Each with the last of its deploys.")
    truncated: bool = Field(description="Some of the changes were not read.")
    counts: ScanCounts
    findings: list[ScanFinding] = Field(description="The confirmed ones, most severe first.")
    billed: list[Billed] = Field(description="What the runs on its findings did and used.")
    usage: Usage = Field(description="Of the scan itself.")
    requested_at: Moment
    next_check_at: Moment | None = Field(description="When a waiting scan is next looked at.")
    started_at: Moment | None
    completed_at: Moment | None


class ScanQuery(ListQuery):
    id_prefix: IdPrefix | None = None


def list_scans(instance: Instance, caller: Caller, query: ScanQuery) -> Listed[ScanView]:
    redactor = redactor_for(instance, query.project_id)
    order = Order((scans.c.requested_at, scans.c.id))
    own = select(scans).filter_by(project_id=query.project_id)
    if query.id_prefix:
        own = own.where(scans.c.id.startswith(query.id_prefix))
    with instance.database.read() as connection:
        rows, cursor = read_page(connection, own, order, query.paging(instance, caller))
        data = _views(connection, rows, redactor)
    return Listed[ScanView](data=data, limit=query.limit, has_more=bool(cursor), next_cursor=cursor)


def scan_view(instance: Instance, caller: Caller, scan_id: str) -> ScanView:
    """One that the caller may not read is refused like one that does not exist."""
    with instance.database.read() as connection:
        scan = connection.execute(select(scans).filter_by(id=scan_id)).first()
    if scan is None or caller.role_in(scan.project_id) is None:
        raise NotFound("scan not found.", "Copy its ID from `darner scans list`.")
    redactor = redactor_for(instance, scan.project_id)
    with instance.database.read() as connection:
        return _views(connection, [scan], redactor)[0]


def _views(connection: Connection, found: Sequence[ScanRow], redactor: Redactor) -> list[ScanView]:
    ids = [scan.id for scan in found]
    own = select(scan_findings).where(among(connection, scan_findings.c.scan_id, ids))
    rows = connection.execute(own.order_by("position")).all()
    documents = hide_fields([row.finding for row in rows], redactor) if rows else []
    bills, findings, billed = bills_of(connection, ids), defaultdict(list), defaultdict(list)
    for row, document in zip(rows, documents, strict=True):
        findings[row.scan_id].append(ScanFinding(fate=row.fate, issue_id=row.issue_id, **document))
        if bill := bills.get((row.scan_id, row.position)):
            billed[row.scan_id].append(Billed(issue_id=row.issue_id, **document, **bill))
    deploys, usages = _deploys(connection, ids), usages_of(connection, ids)
    return [
        _view(scan, findings[scan.id], deploys[scan.id], billed[scan.id], usages[scan.id][0])
        for scan in found
    ]


def _view(
    scan: ScanRow,
    findings: Sequence[ScanFinding],
    deploys: Sequence[ScanRow],
    billed: Sequence[Billed],
    usage: Usage,
) -> ScanView:
    shown: dict[str, Any] = scan._asdict() | {
        "message": _message(scan),
        "repository_id": int(scan.repository_id) if (scan.repository_id or "").isdigit() else None,
        "resources": [*{one.resource_id: one._asdict() for one in deploys}.values()],
        "counts": _counts(findings, scan.rejected),
        "findings": findings,
        "billed": billed,
        "usage": usage,
        "next_check_at": None,
    }
    if scan.status == ScanStatus.WAITING:
        head = deploys[-1].commit_sha if deploys else None
        shown |= {"id": None, "head_sha": head, "started_at": None, "next_check_at": scan.due_at}
    return ScanView(**shown)


def _deploys(connection: Connection, scan_ids: Collection[str]) -> dict[str, list[ScanRow]]:
    gathered = select(
        resources.c.type.label("resource_type"),
        resources.c.name.label("resource_name"),
        deployments.c.resource_id,
        deployments.c.commit_sha,
        scan_deploys.c.deployment_id,
        scan_deploys.c.scan_id,
    ).select_from(scan_deploys.join(deployments).join(resources))
    own = gathered.where(among(connection, scan_deploys.c.scan_id, scan_ids))
    deploys = defaultdict(list)
    for row in connection.execute(own.order_by(deployments.c.finished_at, deployments.c.id)):
        deploys[row.scan_id].append(row)
    return deploys


def _counts(findings: Sequence[ScanFinding], rejected: int) -> ScanCounts:
    fates = Counter(finding.fate.value for finding in findings)
    return ScanCounts(found=len(findings) + rejected, rejected=rejected, **fates)


def _message(scan: ScanRow) -> str:
    match ScanStatus(scan.status):
        case ScanStatus.WAITING if scan.waiting_reason:
            reason: Code = WaitingReason(scan.waiting_reason)
            return " ".join(filter(None, (reason.message, scan.failure_detail, reason.remedy)))
        case ScanStatus.WAITING:
            return "It waits a few minutes for more deploys."
        case ScanStatus.RUNNING:
            return "The changes are being read."
        case ScanStatus.FAILED:
            return f"{scan.failure_detail} The next scan covers these commits too."
        case ScanStatus.CANCELLED:
            return "Code Quality was turned off, or the repository changed."
    if scan.truncated:
        return "The changes were too large to read in full."
    return ScanOutcome(scan.outcome).message
