"""How many runs a list holds, and how many it would hold with one filter set otherwise."""

from collections import Counter
from typing import get_args

from pydantic import BaseModel
from sqlalchemy import Connection, func, select

from darner.issues.summaries import ResourceLabel, resource_labels
from darner.records.diagnosis import Category
from darner.records.statuses import RunStatus
from darner.runs.views.filters import PullRequestState, RunQuery, matching
from darner.store.tables.runs import run_resources, runs

MAX_RESOURCES = 50
_BREAKDOWNS = {
    "status": [*RunStatus],
    "category": [*Category, "uncategorized"],
    "pull_request_state": [*get_args(PullRequestState)],
}


class ResourceRuns(BaseModel):
    resource: ResourceLabel
    runs: int


class RunCounts(BaseModel):
    """Each breakdown applies every filter but its own."""

    total: int
    status: dict[str, int]
    category: dict[str, int]
    pull_request_state: dict[str, int]
    involved_resources: list[ResourceRuns]


def count_runs(connection: Connection, query: RunQuery, now: float) -> RunCounts:
    """One pass counts each combination of the three, and the breakdowns are sums of those."""
    columns = [runs.c[name] for name in _BREAKDOWNS]
    wider = query.model_copy(update=dict.fromkeys(_BREAKDOWNS))
    combinations = matching(select(func.count(), *columns).group_by(*columns), wider, now)
    total, counts = 0, {name: dict.fromkeys(values, 0) for name, values in _BREAKDOWNS.items()}
    for count, *stored in connection.execute(combinations):
        values = {n: v or "uncategorized" for n, v in zip(_BREAKDOWNS, stored, strict=True)}
        missed = {name for name in values if getattr(query, name) not in (None, values[name])}
        total += 0 if missed else count
        for name, value in values.items():
            counts[name][value] += 0 if missed - {name} else count
    return RunCounts(total=total, **counts, involved_resources=_involved(connection, query, now))


def _involved(connection: Connection, query: RunQuery, now: float) -> list[ResourceRuns]:
    wider = query.model_copy(update={"involved_resource_id": None})
    own, other = runs.c.resource_id, run_resources.c.resource_id
    others = select(other, func.count()).join_from(runs, run_resources).where(other != own)
    counts: Counter[str] = Counter()
    for grouped in (select(own, func.count()).group_by(own), others.group_by(other)):
        counts.update(dict(connection.execute(matching(grouped, wider, now)).all()))
    labels = resource_labels(connection, counts)
    most = sorted(counts, key=lambda one: (-counts[one], labels[one].name))[:MAX_RESOURCES]
    return [ResourceRuns(resource=labels[one], runs=counts[one]) for one in most]
