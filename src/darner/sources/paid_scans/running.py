"""Runs the scanner for a project with the server's model, within the budgets that hold a run."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy

from sqlalchemy import Connection

from darner.models.budget import Budget
from darner.models.interface import is_priced
from darner.models.providers import open_model
from darner.projects.controls import controls_of
from darner.projects.instance import Instance
from darner.projects.model import model_to_call
from darner.projects.secrets import redactor_for
from darner.records.conversation import Usage
from darner.records.failures import FailureCode, RunFailure
from darner.records.times import MINUTE
from darner.runs.claim import Wait
from darner.runs.metering import MeteredModel, Payer
from darner.runs.spending import model_is_priced, room_today, usage_of
from darner.runs.working import allowance_left
from darner.scanning.scanner import Difference, Scan, scan
from darner.sources.paid_scans.replies import RememberingModel

MAX_SECONDS = 10 * MINUTE


def reason_to_wait(
    connection: Connection, now: float, *, public: bool = False
) -> FailureCode | None:
    """Why no scan can begin now: the pause, the lack of a model, or the day's budget."""
    controls = controls_of(connection)
    if controls.paused:
        return FailureCode.FEATURE_PAUSED
    if (priced := model_is_priced(connection)) is None:
        return FailureCode.FEATURE_UNAVAILABLE
    room = room_today(connection, controls, now, public=public, priced=priced)
    return None if room.admits_a_run else FailureCode.SPEND_LIMIT


def scan_within_budgets(
    instance: Instance,
    project_id: str,
    scan_id: str,
    difference: Difference,
    *,
    public: bool = False,
    check: Callable[[Connection], None] = lambda _: None,
) -> Scan:
    """Blocks for up to MAX_SECONDS. All tries under one `scan_id` share one run's limits.

    Raises Wait with a `reason_to_wait`, and RunFailure, where only `model_unavailable` may pass.
    `public`: anyone could have asked for it. `check` comes before each call, and raises to stop.
    """

    @contextmanager
    def write() -> Iterator[Connection]:
        with instance.database.write() as connection:
            check(connection)
            if controls_of(connection).paused:
                raise Wait(FailureCode.FEATURE_PAUSED, MINUTE)
            yield connection

    with instance.database.read() as connection:
        if reason := reason_to_wait(connection, instance.now(), public=public):
            raise Wait(reason, MINUTE)
        controls, spent = controls_of(connection), sum(usage_of(connection, scan_id), Usage())
        choice = model_to_call(instance, connection)
    payer = Payer(instance, scan_id, project_id, public, write)
    model = RememberingModel(MeteredModel(open_model(choice), payer))
    budget = Budget(model, allowance_left(controls, spent, Usage(), priced=is_priced(model)))
    # A copy, since it learns from the code that it reads.
    redactor = copy(redactor_for(instance, project_id))

    async def scan_in_time() -> Scan:
        try:
            async with asyncio.timeout(MAX_SECONDS):
                return await scan(difference, model, budget, redactor)
        except TimeoutError:
            raise RunFailure(FailureCode.TIMED_OUT, "The scan reached its time limit.") from None
        finally:
            await model.close()

    return asyncio.run(scan_in_time())
