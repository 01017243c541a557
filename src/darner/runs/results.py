"""Keeps what a run made, and the part that each resource had in it."""

from collections.abc import Mapping

from sqlalchemy import Connection, delete, insert, select

from darner.issues.told import note_demonstrated
from darner.projects.resources import holders
from darner.records.run import Result
from darner.records.storing import from_document, to_document
from darner.runs.claim import Claim
from darner.store.tables.projects import resources
from darner.store.tables.runs import run_resources, run_results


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
    for resource in holders(result.paths_to_change, roots):
        roles.setdefault(resource, []).append("fix")
    return roles
