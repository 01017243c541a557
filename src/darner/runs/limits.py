"""How many runs may start in any 24 hours. Every start counts, however the run ended."""

from collections.abc import Sequence

from darner.records.times import DAY
from darner.runs.reasons import NoRun, NoRunCode

RUNS_PER_ISSUE = 5
RUNS_PER_PROJECT = 200
# Of the project's, so that whoever holds a browser key cannot use them all up.
PUBLIC_RUNS_PER_PROJECT = 50
# Nor can one large report from a scanner.
FINDING_RUNS_PER_PROJECT = 50


def limit_reached(
    issue: Sequence[float],
    project: Sequence[float],
    public: Sequence[float],
    now: float,
    findings: Sequence[float] = (),
) -> NoRun | None:
    """Each holds the times of starts. Of several limits, the one that lasts longest is given."""
    reached = []
    for code, starts, most in (
        (NoRunCode.ISSUE_LIMIT, issue, RUNS_PER_ISSUE),
        (NoRunCode.PROJECT_LIMIT, project, RUNS_PER_PROJECT),
        (NoRunCode.PUBLIC_LIMIT, public, PUBLIC_RUNS_PER_PROJECT),
        (NoRunCode.FINDING_LIMIT, findings, FINDING_RUNS_PER_PROJECT),
    ):
        if len(starts) >= most and (frees_at := sorted(starts)[-most] + DAY) > now:
            reached.append(NoRun(code, frees_at))
    return max(reached, key=lambda no: no.retry_at or 0, default=None)
