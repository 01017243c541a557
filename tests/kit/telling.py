"""Issues that are told in words, about the till."""

from dataclasses import replace

from sqlalchemy import insert

from darner.issues.told import Told, record_told
from darner.projects.links import link_of
from darner.projects.mirrors import fetch_repository
from darner.records.finding import Finding
from darner.records.proof import ProofStatus
from darner.records.review import Severity
from darner.records.statuses import Channel
from darner.records.storing import to_document
from darner.runs.starting import start_told
from darner.store.tables.runs import run_results
from tests.kit import till
from tests.kit.handovers import handover

FINDING = Finding(
    "missing-key",
    "quantity_of crashes without a quantity",
    "The README calls the quantity optional.",
    "till/cart.py",
    2,
    severity=Severity.MAJOR,
    symbol="quantity_of",
)
QUALITY_ON = {"code_quality": {"enabled": True}}


def found(channel=Channel.SCAN, key="one", finding=FINDING, **fields):
    return Told(channel=channel, key=key, title=finding.title, findings=(finding,), **fields)


def tell(instance, project, told, by=None):
    """What was recorded, and the run's id or why there is none."""
    with instance.database.write() as connection:
        recorded = record_told(connection, project.id, told, instance.now())
        return recorded, start_told(connection, recorded, instance.now(), by)


def told_and_fixed(shop, told, on="main", **changes):
    return with_fix(shop, tell(shop.instance, shop.project, told)[1], on, **changes)


def with_fix(shop, run_id, on="main", **changes):
    """Gives a queued run a fix that fails before, so that no model or sandbox is needed."""
    with shop.instance.database.read() as connection:
        link = link_of(connection, shop.project.id)
    repository = fetch_repository(shop.instance, link)
    base = repository.tip(on)
    given = handover(repository.tree(base), till.GOOD_PATCH, base)
    proof = replace(given.verdict.proof, status=ProofStatus.FAILS_BEFORE)
    result = replace(given.result, **{"verdict": replace(given.verdict, proof=proof), **changes})
    with shop.instance.database.write() as connection:
        saved = {"run_id": run_id, "result": to_document(result), "base_sha": base}
        connection.execute(insert(run_results).values(saved))
    return run_id
