"""Records what a run made, and how it ended."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from sqlalchemy import Connection, delete, insert, select

from darner.issues.told import note_demonstrated
from darner.proof.commands.folder import holds
from darner.records.codes import FailureCode, SkipCode
from darner.records.run import Result
from darner.records.statuses import RunStatus
from darner.records.storing import from_document, to_document
from darner.runs.claim import Claim
from darner.store.tables.projects import resources
from darner.store.tables.runs import run_resources, run_results, run_steps


@dataclass(eq=False)
class Ending(Exception):
    """Raised to end a run early. `detail` speaks of this run's failure or skip."""

    status: RunStatus
    failure: FailureCode | None = None
    skipped: SkipCode | None = None
    detail: str = ""
    remedy: str = ""

    @classmethod
    def failed(cls, code: FailureCode, detail: str = "") -> Self:
        return cls(RunStatus.FAILED, code, detail=detail)

    @classmethod
    def skipping(cls, code: SkipCode, detail: str = "") -> Self:
        return cls(RunStatus.COMPLETED, skipped=code, detail=detail)

    @classmethod
    def stopped(cls, code: SkipCode | FailureCode) -> Self:
        """By a rule or a setting, and not by a fault."""
        return cls.skipping(code) if isinstance(code, SkipCode) else cls(RunStatus.CANCELLED, code)


def ending_without_fix(result: Result, *, asked_in_words: bool) -> Ending | None:
    if result.failure:
        return Ending.failed(result.failure.code, result.failure.detail)
    if asked_in_words and result.skipped is SkipCode.LOW_CONFIDENCE:
        return Ending(RunStatus.NOT_ELIGIBLE, FailureCode.TOO_UNCLEAR)
    return Ending.skipping(result.skipped) if result.skipped else None


def end_run(claim: Claim, ending: Ending) -> None:
    with claim.write(
        status=ending.status,
        finished_at=claim.instance.now(),
        failure_code=ending.failure,
        pull_request_skipped=ending.skipped,
        failure_detail=ending.detail or None,
        skip_remedy=ending.remedy or None,
        activity=None,
    ) as connection:
        connection.execute(delete(run_steps).filter_by(run_id=claim.run.id))


def result_of(connection: Connection, run_id: str) -> Result | None:
    saved = connection.scalar(select(run_results.c.result).filter_by(run_id=run_id))
    return from_document(saved, Result) if saved else None


def save_result(claim: Claim, result: Result, base: str | None, model: str) -> None:
    run, diagnosis = claim.run, result.diagnosis
    title = diagnosis.title if diagnosis else None
    # A finding's run has had its category from the start.
    category = run.category or (diagnosis.category if diagnosis else None)
    with claim.write(
        title=title, fix_summary=title if result.fix else None, category=category
    ) as connection:
        row = {"result": to_document(result), "base_sha": base, "model": model}
        connection.execute(insert(run_results).values(run_id=run.id, **row))
        if result.fix and result.verdict and result.verdict.proof.proven:
            note_demonstrated(connection, run.issue_id)
        current = select(resources).filter_by(project_id=run.project_id, deleted_at=None)
        roots = {resource.id: resource.root for resource in connection.execute(current)}
        connection.execute(delete(run_resources).filter_by(run_id=run.id))
        connection.execute(
            insert(run_resources),
            [
                {"run_id": run.id, "resource_id": resource_id, "roles": roles}
                for resource_id, roles in involvement(result, run.resource_id, roots).items()
            ],
        )


def involvement(result: Result, own: str, roots: Mapping[str, str]) -> dict[str, list[str]]:
    """Each resource's roles in a run. `own` is the issue's, and `roots` has each one's folder."""
    roles = {own: ["issue"]}
    if result.diagnosis:
        cited = holders((evidence.path for evidence in result.diagnosis.evidence), roots)
        for resource in cited | {own}:
            roles.setdefault(resource, []).append("cause")
    for resource in holders(result.fix.patch.paths if result.fix else (), roots):
        roles.setdefault(resource, []).append("fix")
    return roles


def holders(paths: Iterable[str], roots: Mapping[str, str]) -> set[str]:
    """Those with the nearest root. Code under no root is shared by all."""
    found = set()
    for path in paths:
        nearest = max((root for root in roots.values() if holds(root, path)), key=len, default=None)
        found |= {resource for resource, root in roots.items() if nearest in (root, None)}
    return found
