"""A run in a checkout, which ends as a commit on a new branch."""

import asyncio
import os
import uuid
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

import typer

from darner.cli.checkout import Checkout, Isolation
from darner.cli.interrupts import run_interruptibly
from darner.cli.output import print_json, warn
from darner.cli.progress import progress
from darner.fixing.commits import branch_name, commit_message
from darner.fixing.hiding import with_secrets_hidden
from darner.fixing.pipeline import run_task
from darner.fixing.views import hide_fields, result_view, subject_view
from darner.fixing.workplace import Workplace
from darner.git.branches import commit_on_branch, require_room_for_branch
from darner.git.history import recent_commits, released_commit, uncommitted
from darner.git.program import GitError
from darner.models.budget import Allowance, Budget
from darner.models.interface import Model
from darner.proof.views import Json
from darner.proof.workshop import Workshop
from darner.records.codes import FailureCode, SkipCode
from darner.records.event import MappedError
from darner.records.excerpts import some_of
from darner.records.problem import Interrupted, Problem
from darner.records.run import Failure, Result
from darner.records.task import Task
from darner.redaction.redactor import Redactor


@dataclass(frozen=True)
class LocalRun:
    checkout: Checkout
    isolation: Isolation
    redactor: Redactor
    allowance: Allowance
    seconds: float = 1800

    def fix(self, error: MappedError, open_model: Callable[[], Model]) -> Json:
        """The run, as JSON. Whatever can be refused is refused before the model is asked."""
        checkout, run_id, started = self.checkout, uuid.uuid4(), _now()
        require_room_for_branch(checkout.repository)
        resource = checkout.resource_of(error.culprit.path)
        workshop = checkout.workshop(self.isolation, [resource])
        model = open_model()
        budget = Budget(model, self.allowance)
        try:
            with progress() as workshop.tell:
                error, result = run_interruptibly(self._run(error, workshop, model, budget))
        except Interrupted:
            for note in _spending_notes(budget, stopped=True):
                warn(note)
            raise
        facts = {
            "id": str(run_id),
            "created_at": started,
            "finished_at": _now(),
            "mode": "live",
            **subject_view(error, result, checkout.resource_of),
            "source_commit": {"sha": checkout.head, "origin": "repository"},
            "model": model.name,
            "notes": [*_mapping_notes(checkout, error), *_spending_notes(budget, stopped=False)],
            "pull_request": None,
        }
        view = {**hide_fields(facts, self.redactor), **result_view(result, self.redactor)}
        return view | self._commit(result, run_id)

    async def _run(
        self, error: MappedError, workshop: Workshop, model: Model, budget: Budget
    ) -> tuple[MappedError, Result]:
        """Also returns the error with its secrets hidden."""
        head, repository = self.checkout.head, self.checkout.repository
        culprit, resource = error.culprit, self.checkout.resource_of(error.culprit.path)
        workshop.tell(f"Traced the error to {culprit.path}:{culprit.line or '?'}")
        workshop.start(resource, culprit.path)
        try:
            error = await asyncio.to_thread(with_secrets_hidden, error, self.redactor)
            released = released_commit(repository, error.event.release, head)
            place = Workplace(
                workshop,
                resource,
                model,
                budget,
                self.redactor,
                history=partial(recent_commits, repository, head),
                deployed=workshop.at(repository.tree(released)) if released else None,
                seconds=self.seconds,
                tell=workshop.tell,
            )
            return error, await _ending_in_a_result(run_task(Task("error", error), place), budget)
        finally:
            await model.close()
            await workshop.close()

    def _commit(self, result: Result, run_id: uuid.UUID) -> Json:
        if result.fix is None:
            return {"branch": None, "commit": None}
        checkout = self.checkout
        message = commit_message(result, checkout.tree, self.redactor)
        branch = branch_name(result, run_id.hex, self.redactor)
        patch = result.fix.patch
        try:
            commit = commit_on_branch(checkout.repository, checkout.head, patch, message, branch)
        except GitError as refusal:
            # The fix is paid for, so it is still shown.
            warn(refusal.cause)
            return {"branch": None, "commit": None, "pull_request_skipped": SkipCode.PUBLISH_FAILED}
        return {"branch": branch, "commit": commit}


async def _ending_in_a_result(run: Awaitable[Result], budget: Budget) -> Result:
    """Even after a fault of darner's own, a person is told what was spent."""
    try:
        return await run
    except Exception as fault:
        if os.environ.get("DARNER_DEBUG"):
            raise
        detail = str(fault) if isinstance(fault, Problem) else f"{type(fault).__name__}."
        return Result(budget.usage, failure=Failure(FailureCode.INTERNAL_ERROR, detail))


def _spending_notes(budget: Budget, *, stopped: bool) -> list[str]:
    notes = []
    if stopped and budget.usage.calls:
        notes.append(f"Spent before the stop: {budget.usage}.")
    if cost := budget.unconfirmed.cost_usd:
        notes.append(f"Calls that got no answer may still be billed, at ${cost:.2f} at most.")
    return notes


def finish(run: Json, *, as_json: bool) -> None:
    """Show the run, and exit 0 only with a proven fix."""
    if as_json:
        print_json(run)
    else:
        from darner.cli.run_printing import print_run

        print_run(run)
    if not (run["branch"] and run["proof"]["proven"]):
        raise typer.Exit(1)


def _mapping_notes(checkout: Checkout, error: MappedError) -> list[str]:
    """What a person should know about how the error was matched to the code."""
    frames = [frame for link in error.frames for frame in link if frame]
    notes = [
        f"{frame.frame.file} is ambiguous: took {frame.path} over {some_of(frame.rivals)}."
        for frame in frames
        if frame.rivals
    ]
    if error.culprit.frame.code and not error.culprit.verified:
        notes.append(f"The line that failed is no longer in {error.culprit.path}.")
    if changed := uncommitted(checkout.repository, {frame.path for frame in frames}):
        notes.append(f"The run read HEAD, without your uncommitted changes to {some_of(changed)}.")
    return list(dict.fromkeys(notes))


def _now() -> str:
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
