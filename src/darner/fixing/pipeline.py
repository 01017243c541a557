"""One run: diagnose, test, fix, prove, review."""

import asyncio
from dataclasses import replace

from darner.fixing.conversation import Line
from darner.fixing.fixer import Candidate, Fixer, Skipped
from darner.fixing.pushback import lacks_test
from darner.fixing.reviewers import Reviewers
from darner.fixing.rounds import MAX_ROUNDS, decide_round, with_settled
from darner.fixing.shelf import Shelf
from darner.fixing.workplace import Workplace
from darner.policy.files.committed_secrets import learn_committed_secrets
from darner.policy.files.kinds import is_configuration, is_dependency_file
from darner.proof.parts import split
from darner.records.diagnosis import Category, Diagnosis
from darner.records.failures import ContextOverflow, FailureCode, RunFailure
from darner.records.patch import Patch
from darner.records.review import Finding, Review, ReviewVerdict, Severity, StopCode
from darner.records.run import Failure, Fix, Result
from darner.records.skips import SkipCode
from darner.records.statuses import RunStatus
from darner.records.task import Task


async def run_task(task: Task, place: Workplace) -> Result:
    """The task's event and text must have had their secrets hidden."""
    run = _Run(task, place)
    place.workshop.start(place.resource, task.path)
    try:
        return await run.finish()
    except Skipped as skipped:
        return replace(run.without_fix(), skipped=skipped.code)
    except RunFailure as failure:
        return replace(run.without_fix(), failure=Failure(failure.code, failure.detail))
    except TimeoutError:
        return replace(run.without_fix(), failure=Failure(FailureCode.TIMED_OUT))
    finally:
        await place.workshop.close()
        if place.deployed:
            await place.deployed.close()


class _Run:
    def __init__(self, task: Task, place: Workplace) -> None:
        self._place = place
        self._base = base = Shelf(place.workshop.tree, place.redactor.source)
        line = Line(place.model, place.budget, place.journal, base.hide)
        self._fixer = Fixer(task, place, line, base)
        self._reviewers = Reviewers(task, line, base)
        self._deadline = asyncio.get_running_loop().time() + place.seconds

    async def finish(self) -> Result:
        await asyncio.to_thread(learn_committed_secrets, self._base.tree, self._place.redactor)
        async with asyncio.timeout_at(self._deadline):
            candidate = await self._fixer.propose()
        candidate, review = await self._reviewed(candidate)
        draft, stated = candidate.draft, candidate.draft.stated
        if not draft.patch:
            raise Skipped(SkipCode.NO_PATCH)
        source = split(draft.patch, self._base.tree).source
        # A reason outlasts the submission that gave it, and a later one may have added the test.
        is_tested = candidate.judged.changed_tests or candidate.script
        no_test = None if is_tested else stated.no_test
        return Result(
            usage=self._place.budget.usage,
            diagnosis=draft.diagnosis and _categorised(draft.diagnosis, source),
            plan=draft.plan,
            fix=Fix(
                draft.patch,
                stated.choices,
                stated.not_fixed,
                no_test,
                candidate.judged.holds,
                stated.why_no_test if no_test else None,
            ),
            verdict=candidate.verdict,
            review=review,
            script=candidate.script,
        )

    async def _reviewed(self, candidate: Candidate) -> tuple[Candidate, Review]:
        """The last version that a round read, with that round's review."""
        review = Review(ReviewVerdict.ERROR, 0, choices_to_confirm=candidate.draft.stated.choices)
        earlier: list[Finding] = []
        try:
            async with asyncio.timeout_at(self._deadline):
                review = await self._round(1, candidate, None, Patch())
                for number in range(2, MAX_ROUNDS + 1):
                    if review.verdict is ReviewVerdict.PASSED or review.stopped:
                        break
                    patch = candidate.draft.patch
                    earlier += review.open_findings
                    revised = await self._fixer.revise(review.open_findings)
                    if candidate.verdict.proof.proven and not revised.verdict.proof.proven:
                        return candidate, replace(review, stopped=StopCode.NO_REVISION)
                    review, candidate = await self._round(number, revised, review, patch), revised
        except (RunFailure, TimeoutError) as error:
            review = replace(review, stopped=_stop_code(error))
        except Skipped as skipped:
            if skipped.code is SkipCode.NO_PATCH:
                raise
            review = replace(review, stopped=StopCode.NO_REVISION)
        return candidate, with_settled(review, earlier)

    async def _round(
        self, number: int, candidate: Candidate, earlier: Review | None, earlier_patch: Patch
    ) -> Review:
        self._place.enter(RunStatus.REVIEWING)
        self._place.tell(f"Reviewing the fix, round {number}")
        answers = await self._reviewers.read(number, candidate, earlier, earlier_patch)
        review = decide_round(
            number,
            answers,
            _own_findings(candidate),
            candidate.signs,
            candidate.draft.stated.choices,
        )
        if earlier and review.verdict is ReviewVerdict.ERROR:
            # Nobody confirmed that the earlier findings were dealt with.
            return replace(review, open_findings=(*earlier.open_findings, *review.open_findings))
        return review

    def without_fix(self) -> Result:
        fixer = self._fixer
        untried = fixer.trial.verdict if fixer.trial else None
        result = Result(
            usage=self._place.budget.usage,
            diagnosis=fixer.draft.diagnosis,
            plan=fixer.draft.plan if fixer.draft.diagnosis else None,
            verdict=fixer.tried[-1].verdict if fixer.tried else untried,
            violations=fixer.judged.violations if fixer.judged else (),
        )
        if proven := [each for each in fixer.tried if each.verdict.proof.proven]:
            result = replace(result, unfinished=proven[-1].draft.patch)
        if failing := [each for each in fixer.tried if each.verdict.proof.before]:
            tests = split(failing[-1].draft.patch, self._base.tree).tests
            return replace(result, failing_test=tests, script=failing[-1].script)
        return result


def _own_findings(candidate: Candidate) -> list[Finding]:
    faults = {
        "The repository tests this code, and the fix adds no test.": lacks_test(
            candidate.draft, candidate.judged
        ),
        "The fix deletes a whole test file.": candidate.judged.deletes_test_file,
    }
    return [Finding(Severity.MAJOR, fault) for fault, present in faults.items() if present]


def _stop_code(error: RunFailure | TimeoutError) -> StopCode:
    if isinstance(error, TimeoutError):
        return StopCode.TIMED_OUT
    if isinstance(error, ContextOverflow):
        return StopCode.CONTEXT_LIMIT
    is_spent = error.code is FailureCode.BUDGET_EXHAUSTED
    return StopCode.BUDGET_EXHAUSTED if is_spent else StopCode.NO_REVISION


def _categorised(diagnosis: Diagnosis, source: Patch) -> Diagnosis:
    """What a fix changes outranks what the model calls it."""
    if source and all(map(is_dependency_file, source.paths)):
        return replace(diagnosis, category=Category.DEPENDENCY)
    if source and all(is_dependency_file(path) or is_configuration(path) for path in source.paths):
        return replace(diagnosis, category=Category.CONFIGURATION)
    return diagnosis
