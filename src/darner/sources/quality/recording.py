"""Makes issues of a scan's findings, within the month's allowance, and starts their runs."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from sqlalchemy import Connection, func, insert, select

from darner.issues.told import Novelty, Told, novelty_of, record_told
from darner.projects.settings import settings_of
from darner.records.finding import Finding, rank
from darner.records.statuses import Channel, IssueStatus
from darner.records.storing import from_document, to_document
from darner.runs.starting import start_told
from darner.scanning.claims import SECURITY_RULES
from darner.sources.quality.gathering import ScanRow
from darner.sources.quality.states import Fate
from darner.store.tables.issues import issues
from darner.store.tables.scans import scan_findings, scans

_KNOWN = {Novelty.DUPLICATE: Fate.DUPLICATE, Novelty.SILENCED: Fate.SUPPRESSED}


def findings_this_month(connection: Connection, project_id: str, now: float) -> int:
    start = datetime.fromtimestamp(now, UTC).replace(day=1, hour=0, minute=0, second=0)
    created = select(func.count()).select_from(scan_findings.join(scans))
    created = created.where(
        scans.c.project_id == project_id,
        scans.c.completed_at >= int(start.timestamp()),
        scan_findings.c.fate == Fate.CREATED,
    )
    return connection.execute(created).scalar_one()


def findings_left(connection: Connection, project_id: str, now: float) -> int:
    allowed = settings_of(connection, project_id).code_quality.findings_per_month
    return allowed - findings_this_month(connection, project_id, now)


def record_findings(
    connection: Connection,
    scan: ScanRow,
    findings: Sequence[Finding],
    now: float,
    *,
    private: bool | None,
) -> None:
    """In the transaction that ends the scan. The most severe come first, and take the room."""
    project_id = scan.project_id
    least = settings_of(connection, project_id).code_quality.min_severity
    left = findings_left(connection, project_id, now)
    for position, found in enumerate(findings):
        key, finding = _recognised(connection, project_id, found)
        told = Told(
            channel=Channel.SCAN,
            key=key,
            title=finding.title,
            findings=(finding,),
            sighting=scan.id,
            private=private,
        )
        fate = _KNOWN.get(novelty_of(connection, project_id, told))
        is_too_slight = rank(finding.severity) < rank(least)
        issue_id = None
        if fate:
            issue_id = record_told(connection, project_id, told, now).issue_id
        elif is_too_slight or left <= 0:
            fate = Fate.SUPPRESSED if is_too_slight else Fate.CAPPED
        else:
            recorded = record_told(connection, project_id, told, now)
            start_told(connection, recorded, now)
            fate, issue_id, left = Fate.CREATED, recorded.issue_id, left - 1
        row = {"finding": to_document(finding), "path": finding.path, "key": key, "fate": fate}
        place = {"scan_id": scan.id, "position": position}
        connection.execute(insert(scan_findings).values(issue_id=issue_id, **place, **row))


def is_same_problem(one: Finding, other: Finding) -> bool:
    """Two readings may file the same faulty line under different rules."""

    def spot(finding: Finding) -> tuple[object, ...]:
        first_line = "".join(finding.code.partition("\n")[0].split())
        kind = finding.category, finding.rule in SECURITY_RULES
        return finding.path, finding.symbol, first_line, kind

    return one.fingerprint == other.fingerprint or spot(one) == spot(other)


def _recognised(connection: Connection, project_id: str, finding: Finding) -> tuple[str, Finding]:
    """The key that it was first seen under. What once had security impact keeps it.

    So does any finding in a function whose security finding is not resolved.
    """
    seen = select(scan_findings.c.key, scan_findings.c.finding, issues.c.status)
    seen = seen.select_from(scan_findings.join(scans))
    seen = seen.outerjoin(issues, issues.c.id == scan_findings.c.issue_id)
    seen = seen.where(scans.c.project_id == project_id, scan_findings.c.path == finding.path)
    newest_first = scans.c.requested_at.desc(), scan_findings.c.position
    keys, impact = [], finding.security_impact
    for key, document, status in connection.execute(seen.order_by(*newest_first)).all():
        earlier = from_document(document, Finding)
        if is_same := is_same_problem(earlier, finding):
            keys.append(key)
        is_beside = earlier.symbol == finding.symbol and status != IssueStatus.RESOLVED
        impact |= earlier.security_impact and (is_same or is_beside)
    return keys[0] if keys else finding.fingerprint, replace(finding, security_impact=impact)
