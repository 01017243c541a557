"""Reviews a checkout's commits, with no server and no forge."""

import asyncio
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from darner.cli.interrupts import run_interruptibly
from darner.cli.local.budgets import budget_for
from darner.cli.option_groups import Spending
from darner.cli.secrets import own_redactor
from darner.cli.terminal.output import warn
from darner.cli.terminal.progress import progress
from darner.git.history import uncommitted
from darner.git.repository import Repository
from darner.models.budget import Budget
from darner.models.interface import Model
from darner.records.failures import FailureCode, RunFailure
from darner.records.problem import Problem
from darner.records.storing import to_document
from darner.scanning.comparing import since_merge_base
from darner.scanning.scanner import Difference, Scan, scan


class ReviewFailed(Problem):
    exit_code = 1


def review_checkout(
    folder: Path, base: str, open_model: Callable[[], Model], spending: Spending
) -> dict[str, Any]:
    """The review as JSON. Only commits are read, never the working tree."""
    repository = Repository.containing(folder)
    head = repository.head()
    if not (tip := repository.find_commit(base)):
        raise Problem(
            f"{repository.folder} has no commit named {base}.", "Fetch it, or fix --base."
        )
    if not (compared := since_merge_base(repository, tip, head)):
        raise Problem(
            f"HEAD shares no history with {base}.", "If the clone is shallow, fetch more."
        )
    merge_base, difference = compared
    if not difference.paths:
        raise Problem(f"HEAD changes nothing since {base}.", "Commit your changes first.")
    if uncommitted(repository, ()):
        warn("Changes that are not committed are not reviewed.")
    model = open_model()
    budget = budget_for(model, spending)
    with progress() as tell:
        tell(f"Reading the changes since {base}")
        try:
            found = run_interruptibly(_scan(difference, model, budget, spending.max_minutes * 60))
        except RunFailure as failure:
            cause = f"The review failed ({failure.code}). {failure.detail or failure.code.message}"
            spent = f"Spent: {budget.usage}."
            raise ReviewFailed(
                f"{own_redactor().text(cause)} {spent}", failure.code.remedy
            ) from None
    return {
        "base_sha": merge_base,
        "head_sha": head,
        "files_read": found.files_read,
        "rejected": found.rejected,
        "truncated": found.truncated,
        "tokens": found.usage.tokens,
        "cost_usd": found.usage.cost_usd,
        "severities": Counter(one.severity for one in found.findings),
        "findings": [to_document(replace(one, commit=head)) for one in found.findings],
    }


async def _scan(difference: Difference, model: Model, budget: Budget, seconds: float) -> Scan:
    try:
        async with asyncio.timeout(seconds):
            return await scan(difference, model, budget, own_redactor())
    except TimeoutError:
        raise RunFailure(FailureCode.TIMED_OUT) from None
    finally:
        await model.close()
