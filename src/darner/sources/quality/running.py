"""Works off the scans that are due. Whatever happens, each ends or waits again."""

import logging
import traceback
from contextlib import suppress
from dataclasses import replace

from sqlalchemy import delete, select

from darner.forges.interface import ForgeError
from darner.git.diffs import paths_between
from darner.git.mirror import RemoteError
from darner.git.repository import Repository
from darner.projects.forge.accounts import forge_of
from darner.projects.instance import Instance
from darner.projects.links import link_of
from darner.projects.mirrors import fetch_repository
from darner.projects.projects import lock_project
from darner.projects.secrets import redactor_for
from darner.records.failures import FailureCode, RunFailure
from darner.records.refusals import Unavailable
from darner.runs.claim import Lost, Wait
from darner.scanning.scanner import Difference, Scan
from darner.sources.paid_scans.running import scan_within_budgets
from darner.sources.quality.claims import MAX_TRIES, ScanClaim, claim_scan
from darner.sources.quality.recording import record_findings
from darner.sources.quality.spans import Span, first_span, rollouts_of
from darner.sources.quality.states import ScanOutcome, ScanStatus, WaitingReason
from darner.store.tables.scans import scan_deploys, scans

_log = logging.getLogger(__name__)


def run_scans(instance: Instance) -> None:
    """Periodic. Idle, it costs one read of an index."""
    due = select(scans.c.id).where(scans.c.due_at <= instance.now()).order_by(scans.c.due_at)
    with instance.database.read() as connection:
        scan_ids = connection.scalars(due).all()
    for scan_id in scan_ids:
        if claim := claim_scan(instance, scan_id):
            with suppress(Lost):
                _attempt(claim)


def _attempt(claim: ScanClaim) -> None:
    hide = redactor_for(claim.instance, claim.scan.project_id).text
    try:
        _scan(claim)
    except Wait as wait:
        claim.wait(WaitingReason(wait.code or FailureCode.FEATURE_PAUSED))
    except RunFailure as failure:
        may_pass = failure.code is FailureCode.MODEL_UNAVAILABLE
        claim.fail(failure.code, hide(failure.detail) or failure.code.message, may_pass=may_pass)
    except (RemoteError, ForgeError) as outage:
        claim.fail(FailureCode.REPOSITORY_UNAVAILABLE, hide(outage.cause), may_pass=True)
    except (Lost, Unavailable):
        raise
    except Exception as fault:
        claim.fail(FailureCode.INTERNAL_ERROR, FailureCode.INTERNAL_ERROR.message, may_pass=True)
        trace = hide("".join(traceback.format_exception(fault)))
        _log.error("scan %s hit a fault\n%s", claim.scan.id, trace)


def _scan(claim: ScanClaim) -> None:
    instance, scan = claim.instance, claim.scan
    if scan.attempts > MAX_TRIES:
        detail = f"The scan was cut off {MAX_TRIES} times."
        raise RunFailure(FailureCode.ATTEMPTS_EXHAUSTED, detail)
    with instance.database.read() as connection:
        if (link := link_of(connection, scan.project_id)) is None:
            raise Lost
        gathered = rollouts_of(connection, scan, link)
    repository, forge = fetch_repository(instance, link), forge_of(instance, link)
    private = forge.is_private() if forge else None
    span = first_span(gathered, repository.holds)
    _narrow_to(claim, span)
    found = _read(claim, repository, span)
    findings = [replace(finding, commit=span.head) for finding in found.findings]
    with instance.database.write() as connection:
        lock_project(connection, scan.project_id)
        results = {"truncated": found.truncated, "rejected": found.rejected}
        claim.end(connection, ScanStatus.COMPLETED, outcome=_outcome(span, found), **results)
        record_findings(connection, scan, findings, instance.now(), private=private)


def _narrow_to(claim: ScanClaim, span: Span) -> None:
    """Other resources' deploys are let go, and the next scan gathers them."""
    with claim.instance.database.write() as connection:
        claim.hold(connection, base_sha=span.base, head_sha=span.head, roots=span.roots)
        own = delete(scan_deploys).filter_by(scan_id=claim.scan.id)
        connection.execute(own.where(scan_deploys.c.deployment_id.not_in(span.deployment_ids)))


def _read(claim: ScanClaim, repository: Repository, span: Span) -> Scan:
    if span.base is None or span.base == span.head:
        return Scan()
    paths = [*filter(span.covers, paths_between(repository, span.base, span.head))]
    difference = Difference(repository.tree(span.base), repository.tree(span.head), paths)
    project_id, scan_id = claim.scan.project_id, claim.scan.id
    return scan_within_budgets(claim.instance, project_id, scan_id, difference, check=claim.hold)


def _outcome(span: Span, found: Scan) -> ScanOutcome:
    if span.base is None:
        return ScanOutcome.FIRST_DEPLOY
    return ScanOutcome.SCANNED if found.files_read else ScanOutcome.NO_CHANGES
