"""`darner fix --pr`: a local run's fix goes on to its pull request."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import msgspec

from darner.cli.interrupts import run_interruptibly
from darner.cli.local.assignment import Assignment
from darner.cli.local.checkout import Checkout
from darner.cli.option_groups import Target
from darner.cli.terminal.output import warn
from darner.cli.terminal.progress import progress
from darner.fixing.hiding import hide_fields
from darner.forges.interface import RateLimited, Unavailable
from darner.git.commits import configured_author
from darner.policy.patches.rules import PatchRules
from darner.proof.bisect import find_first_bad_commit
from darner.proof.views import Json, verdict_view
from darner.proof.workshop import Workshop
from darner.publishing.ci import start_ci
from darner.publishing.destination import Destination
from darner.publishing.handover import Handover, Subject, Terms, Trust
from darner.publishing.moving import on_tip
from darner.publishing.opening import publish
from darner.publishing.outcomes import Opened, Skipped
from darner.publishing.preflight import preflight
from darner.publishing.refusals import ending_in_a_code
from darner.publishing.texts import Texts
from darner.records.event import MappedError
from darner.records.problem import Problem
from darner.records.proof import Script
from darner.records.run import Result
from darner.records.skips import SkipCode
from darner.records.task import Task

Outcome = TypeVar("Outcome")

_WAITS = (0.5, 2, 8)
_LONGEST_WAIT = 120
# Before a run, there is no fix to apply and these options are at hand.
_REMEDIES = {
    SkipCode.BASE_MOVED: "Check out a commit of that branch, or name another with --base.",
    SkipCode.UNGATED_WORKFLOWS: (
        "`darner check workflows` gives the edits that clear it, and `darner doctor` each job's"
        " hash for --trust-job."
    ),
}


def terms_of(target: Target) -> Terms:
    jobs, services = tuple(target.trust_job or ()), tuple(target.trust_ci or ())
    return Terms(trust=Trust(target.allow_ungated_workflows, jobs, services), hears_comments=False)


class Publisher:
    """Making one raises Problem for whatever is already known to keep the fix from opening."""

    def __init__(
        self, to: Destination, checkout: Checkout, subject: Subject, target: Target
    ) -> None:
        terms = replace(terms_of(target), always_draft=subject.forge_issue is not None)
        ready = patiently(lambda: preflight(to, subject, terms, checkout.head, target.base))
        if isinstance(ready, Skipped):
            cause = ready.detail or ready.code.message
            remedy = _REMEDIES.get(ready.code, ready.remedy)
            raise Problem(f"No pull request could open ({ready.code}). {cause}", remedy)
        self._to, self._checkout, self._ready = to, checkout, ready
        self.terms = replace(terms, rules=PatchRules(public=not ready.private))

    def handover(self, assignment: Assignment, result: Result, run_id: str) -> Handover:
        checkout, branch = self._checkout, self._ready.production_branch
        return replace(
            Handover.of(result, run_id, checkout.head, branch, time.time()),
            subject=assignment.whole_subject,
            author=configured_author(checkout.repository),
        )

    def texts(self, handover: Handover) -> Texts:
        tree, private = self._checkout.tree, self._ready.private
        return Texts(handover, self.terms, tree, private, self._to.redactor)

    def open(
        self, handover: Handover, task: Task, script: Script | None, workshop: Workshop
    ) -> Json:
        """The run's fields on its pull request. `workshop` is the run's, which has closed."""

        @ending_in_a_code
        def complete() -> Handover | Skipped:
            fresh = workshop.at(workshop.tree)
            with progress() as fresh.tell:
                return run_interruptibly(self._completed(handover, task.error, script, fresh))

        final = _or_skipped(complete)
        if isinstance(final, Skipped):
            return self._skipped(final)
        opened = _or_skipped(lambda: publish(self._to, final, self.terms))
        if isinstance(opened, Skipped):
            return self._skipped(opened)
        pull = {
            "number": opened.number,
            "url": opened.url,
            "branch": opened.branch,
            "base_branch": opened.base_branch,
            "base_commit": final.base,
            "draft": opened.draft,
            "draft_reason": opened.draft_reason,
            **self._start_ci(opened),
        }
        return self._shown(
            pull_request=pull,
            pull_request_skipped=None,
            ungated_workflows=opened.ungated_workflows,
            first_bad_commit=final.first_bad_commit,
            **verdict_view(final.verdict),
        )

    async def _completed(
        self, given: Handover, error: MappedError | None, script: Script | None, workshop: Workshop
    ) -> Handover | Skipped:
        """With the commit that brought the bug, and proved on the production branch's tip."""
        to, fix = self._to, (given.base, given.fix.patch, given.verdict.proof)
        repository = to.fetch()
        try:
            if error and self._ready.private:
                first = await find_first_bad_commit(repository, workshop, *fix, error, script)
                given = replace(given, first_bad_commit=first)
            return await on_tip(given, repository, workshop, to.redactor, error, script)
        finally:
            await workshop.close()

    def _start_ci(self, opened: Opened) -> Json:
        start = _or_skipped(lambda: start_ci(self._to, opened, self.terms))
        if isinstance(start, Skipped):
            notes = [*opened.notes, f"Starting CI failed. {start.detail or start.code.message}"]
            return {"commit": opened.commits[-1], "ci": None, "ci_holds": [], "notes": notes}
        return {
            "commit": start.pull.commits[-1],
            "ci": start.outcome,
            "ci_holds": start.holds,
            "notes": start.pull.notes,
        }

    def _skipped(self, skipped: Skipped) -> Json:
        return self._shown(
            pull_request_skipped=skipped.code,
            publish_problem={"detail": skipped.detail, "remedy": skipped.remedy},
            held_workflows=skipped.held_workflows,
            violations=skipped.violations,
        )

    def _shown(self, **fields: object) -> Json:
        return dict(hide_fields(msgspec.to_builtins(fields), self._to.redactor))


def patiently(step: Callable[[], Outcome]) -> Outcome:
    """Repeats a step while the forge is unavailable, a few times."""
    for wait in _WAITS:
        try:
            return step()
        except Unavailable as trouble:
            seconds = trouble.retry_after if isinstance(trouble, RateLimited) else wait
            if seconds > _LONGEST_WAIT:
                raise
            warn(f"{trouble.cause} Trying again in {seconds:g} s.")
            time.sleep(seconds)
    return step()


def _or_skipped(step: Callable[[], Outcome]) -> Outcome | Skipped:
    """The fix is paid for, so no trouble with the forge may keep it from being shown."""
    try:
        return patiently(step)
    except Problem as trouble:
        return Skipped(SkipCode.PUBLISH_FAILED, trouble.cause, trouble.remedy)
