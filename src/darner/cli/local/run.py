"""A run in a checkout, which ends as a commit on a new branch, and with --pr as a pull request."""

import asyncio
import os
import time
import uuid
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import typer

from darner.cli.interrupts import run_interruptibly
from darner.cli.local.assignment import Assignment
from darner.cli.local.budgets import budget_for
from darner.cli.local.checkout import Checkout
from darner.cli.local.run_notes import billing_notes, mapping_notes
from darner.cli.option_groups import Isolation, Spending
from darner.cli.terminal.output import print_json, warn
from darner.cli.terminal.progress import progress
from darner.fixing.commits import branch_name, commit_message, fix_summary
from darner.fixing.hiding import hide_fields, with_secrets_hidden
from darner.fixing.pipeline import run_task
from darner.fixing.views import result_view
from darner.fixing.workplace import Workplace
from darner.git.branches import commit_on_branch, require_room_for_branch
from darner.git.history import recent_commits
from darner.git.program import GitError
from darner.git.releases import released_commit
from darner.models.budget import Budget
from darner.models.interface import Model
from darner.policy.patches.rules import PatchRules
from darner.policy.wording.titles import fix_title
from darner.proof.views import Json
from darner.proof.workshop import Workshop
from darner.records.failures import FailureCode
from darner.records.patch import Patch
from darner.records.problem import Interrupted, Problem
from darner.records.run import Failure, Result
from darner.records.skips import SkipCode
from darner.records.task import Task
from darner.records.times import iso
from darner.redaction.redactor import Redactor

if TYPE_CHECKING:
    from darner.cli.local.pull_request import Publisher


@dataclass(frozen=True)
class LocalRun:
    checkout: Checkout
    isolation: Isolation
    redactor: Redactor
    spending: Spending
    publisher: "Publisher | None" = None

    def fix(self, assignment: Assignment, open_model: Callable[[], Model]) -> Json:
        """The run, as JSON. Whatever can be refused is refused before the model is asked."""
        checkout, run_id, started = self.checkout, uuid.uuid4(), time.time()
        require_room_for_branch(checkout.repository)
        workshop = checkout.workshop(self.isolation, [assignment.resource])
        model = open_model()
        budget = budget_for(model, self.spending)
        try:
            with progress() as workshop.tell:
                task, result = run_interruptibly(self._run(assignment, workshop, model, budget))
        except Interrupted:
            if budget.usage.calls or billing_notes(budget):
                warn(" ".join([f"Spent before the stop: {budget.usage}.", *billing_notes(budget)]))
            raise
        assignment = replace(assignment, task=task)
        doubts = mapping_notes(checkout.repository, task.error) if task.error else []
        facts = {
            "id": str(run_id),
            "created_at": iso(started),
            "finished_at": iso(time.time()),
            "mode": "live",
            **assignment.view(result, checkout),
            "source_commit": {"sha": checkout.head, "origin": "repository"},
            "model": model.name,
            "notes": [*doubts, *billing_notes(budget)],
            "pull_request": None,
        }
        view = {**hide_fields(facts, self.redactor), **result_view(result, self.redactor)}
        return view | self._hand_over(assignment, result, run_id, workshop)

    async def _run(
        self, assignment: Assignment, workshop: Workshop, model: Model, budget: Budget
    ) -> tuple[Task, Result]:
        """Also returns the task with its secrets hidden."""
        head, repository = self.checkout.head, self.checkout.repository
        task, resource, released = assignment.task, assignment.resource, None
        culprit = task.error.culprit if task.error else None
        if culprit:
            workshop.tell(f"Traced the error to {culprit.path}:{culprit.line or '?'}")
        if not budget.is_priced:
            workshop.tell(
                f"{model.name} has no known price; its limit is {budget.max_tokens:,} tokens"
            )
        if culprit and not culprit.path.startswith(resource.root):
            workshop.tell(f"That is outside {resource.root}, whose tests will have to reach it")
        workshop.start(resource, task.path)
        try:
            if task.error:
                error = await asyncio.to_thread(with_secrets_hidden, task.error, self.redactor)
                task = replace(task, error=error)
                released = released_commit(repository, error.event.release, head)
            place = Workplace(
                workshop,
                resource,
                model,
                budget,
                self.redactor,
                self.publisher.terms.rules if self.publisher else PatchRules(),
                history=partial(recent_commits, repository, head),
                deployed=workshop.at(repository.tree(released)) if released else None,
                seconds=self.spending.max_minutes * 60,
                tell=workshop.tell,
            )
            return task, await _ending_in_a_result(run_task(task, place), budget)
        finally:
            await model.close()
            await workshop.close()

    def _hand_over(
        self, assignment: Assignment, result: Result, run_id: uuid.UUID, workshop: Workshop
    ) -> Json:
        if result.fix is None:
            return {"branch": None, "commit": None}
        patch, tree = result.fix.patch, self.checkout.tree
        if self.publisher is None:
            summary = fix_summary(result, self.redactor)
            message = commit_message(fix_title(summary, patch, tree).text, result, self.redactor)
            return self._commit(patch, message, branch_name(summary, run_id.hex), time.time())
        # The local branch is what a person would push, so it says no more than the forge's may.
        handover = self.publisher.handover(assignment, result, str(run_id))
        texts = self.publisher.texts(handover)
        local = self._commit(patch, texts.commit_message, texts.branch, handover.time)
        published = self.publisher.open(handover, assignment.task, result.script, workshop)
        return local | published

    def _commit(self, patch: Patch, message: str, branch: str, at: float) -> Json:
        repository, head = self.checkout.repository, self.checkout.head
        try:
            commit = commit_on_branch(repository, head, patch, message, branch, int(at))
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


def finish(run: Json, *, as_json: bool) -> None:
    """Show the run. Exit 0 only with a proven fix, on its branch or in its pull request."""
    if as_json:
        print_json(run)
    else:
        from darner.cli.printing.work import print_run

        print_run(run)
    if run["failure"] or run["pull_request_skipped"] or not run["proof"]["proven"]:
        raise typer.Exit(1)
