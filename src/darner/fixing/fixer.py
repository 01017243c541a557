"""The fixer's conversation: diagnosis, test and fix, sent back until they hold up."""

import asyncio
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial

from msgspec.structs import replace as replace_fields

from darner.fixing.briefing.error_text import describe_error
from darner.fixing.briefing.opening import opening_message
from darner.fixing.build_trial import try_build
from darner.fixing.conversation import Conversation, Line, NoAnswer
from darner.fixing.guidance import Guidance
from darner.fixing.lookups import Lookups
from darner.fixing.pushback import (
    Pushback,
    before_proof,
    on_diagnosis,
    on_finding,
    on_form,
    on_proof,
    on_report,
    on_unanswered,
    on_weakening,
)
from darner.fixing.scripts import needs_script, script_name
from darner.fixing.shelf import Shelf
from darner.fixing.submission import Draft, submit_tool, take
from darner.fixing.trial_runs import TrialRuns
from darner.fixing.wording import prompt
from darner.fixing.workplace import Workplace
from darner.policy.patches.verdict import PatchVerdict, judge_patch
from darner.policy.patches.weakening import Sign, weakening_signs
from darner.proof.build_prover import prove_build
from darner.proof.parts import split
from darner.proof.prover import prove, reproduces
from darner.records.failures import FailureCode, RunFailure
from darner.records.patch import Patch, PatchedTree
from darner.records.proof import BuildTrial, ProofReason, ProofStatus, Script, Verdict
from darner.records.review import Finding
from darner.records.skips import SkipCode
from darner.records.statuses import RunStatus
from darner.records.task import Task

PATIENCE = 8
_WITHDRAWN = (
    SkipCode.ALREADY_FIXED,
    SkipCode.NOT_REPRODUCED,
    SkipCode.NOT_FIXABLE,
    SkipCode.LOW_CONFIDENCE,
)


class Skipped(Exception):
    """The run is over, with no fix and no fault."""

    def __init__(self, code: SkipCode) -> None:
        super().__init__(code)
        self.code = code


@dataclass(frozen=True)
class Candidate:
    """A draft that the rules have judged and the proof has run."""

    draft: Draft
    script: Script | None
    judged: PatchVerdict
    signs: list[Sign]
    verdict: Verdict


class Fixer:
    """`draft` is the latest submission, and `tried` each one that reached the proof.

    `trial` is how a failed build did with no patch.
    """

    def __init__(self, task: Task, place: Workplace, line: Line, base: Shelf) -> None:
        self.draft = Draft(task.earlier)
        self.tried: list[Candidate] = []
        self.judged: PatchVerdict | None = None
        self.trial: BuildTrial | None = None
        self._task, self._place, self._base = task, place, base
        self._pushed_back: Counter[str] = Counter()
        self._guidance = Guidance(base)
        name = script_name(task.path, base.tree)
        by_script = not task.build and needs_script(task.path, place.resource, base.tree)
        self._script_name = name if by_script else None
        tools = {
            **Lookups(self._shelf, self._guidance).tools,
            **TrialRuns(place, name, lambda: self.draft.patch).tools,
        }
        rules = prompt("build_fixer" if task.build else "fixer", kind=task.kind)
        self._talk = Conversation(line, "fixer", rules, tools, submit_tool(task.kind), PATIENCE)

    async def propose(self) -> Candidate:
        place, resource = self._place, self._place.resource
        if build := self._task.build:
            call = partial(try_build, build, place)
            self.trial = await place.journal.step("build", BuildTrial, call)
            if self.trial.skip:
                raise Skipped(self.trial.skip)
            resource = place.workshop.resource_of(self.trial.goal.home)
        opening = await asyncio.to_thread(
            opening_message,
            self._task,
            self._shelf(),
            self._guidance,
            resource,
            place.history,
            script=self._script_name,
            head_is_newer=place.deployed is not None,
            trial=self.trial,
        )
        place.tell("Diagnosing the error")
        return await self._until_it_holds(opening, ())

    async def revise(self, findings: tuple[Finding, ...]) -> Candidate:
        self._place.enter(RunStatus.FIXING)
        self._place.tell("Revising the fix after review")
        self.draft = replace(self.draft, stated=replace_fields(self.draft.stated, answers=()))
        self._pushed_back["unanswered"] = self._pushed_back["refuted"] = 0
        return await self._until_it_holds(prompt("revise", findings=findings), findings)

    async def _until_it_holds(self, message: str, findings: tuple[Finding, ...]) -> Candidate:
        first = len(self.tried)
        try:
            while pushback := await self._consider(message, findings):
                self._place.tell(f"Sent back: {self._place.redactor.text(pushback.complaints[0])}")
                message = prompt("sent_back", **vars(pushback))
        except (NoAnswer, Skipped) as ending:
            # A fix that was only asked to be better still stands.
            standing = (c for c in reversed(self.tried[first:]) if _stands(c))
            withdrawn = isinstance(ending, Skipped) and ending.code in _WITHDRAWN
            if not withdrawn and (candidate := next(standing, None)):
                self.draft = candidate.draft
                return candidate
            if isinstance(ending, Skipped):
                raise
            diagnosed = self.draft.diagnosis is not None
            code = FailureCode.ATTEMPTS_EXHAUSTED if diagnosed else FailureCode.NO_DIAGNOSIS
            raise RunFailure(code) from None
        return self.tried[-1]

    async def _consider(self, message: str, findings: tuple[Finding, ...]) -> Pushback | None:
        """Take the next submission. None means that it holds up."""
        task, place, answer = self._task, self._place, await self._talk.ask(message)
        own_words = task.own_words if task.kind == "report" else ""
        self.draft, complaints = take(self.draft, answer, self._base, own_words)
        draft = self.draft
        unasked = on_report(draft) if task.kind == "report" else None
        if pushback := self._first(on_diagnosis(draft), on_form(complaints), unasked):
            return pushback
        place.enter(RunStatus.FIXING)
        script = self._script()
        error_text = describe_error(task.error) if task.error else task.all_text
        judged = judge_patch(
            draft.patch, self._base.tree, place.rules, place.redactor, event_text=error_text
        )
        # The build is its own regression test.
        self.judged = judged = replace(judged, needs_test=False) if task.build else judged
        lacks_script = self._script_name is not None and script is None
        doubts = before_proof(draft, judged, lacks_script, may_be_fixed=place.deployed is not None)
        signs = weakening_signs(draft.patch, self._base.tree)
        if pushback := self._first(*doubts, on_weakening(signs), on_unanswered(draft, findings)):
            return pushback
        self.tried.append(Candidate(draft, script, judged, signs, await self._prove(script)))
        proof = self.tried[-1].verdict.proof
        if proof.reason is ProofReason.PASSES_BEFORE and await self._is_already_fixed(script):
            raise Skipped(SkipCode.ALREADY_FIXED)
        proofs = [each.verdict.proof for each in self.tried]
        doubt = on_finding(proofs) if task.kind == "finding" else None
        return self._first(doubt, *on_proof(proof, has_error=task.error is not None))

    def _first(self, *pushbacks: Pushback | None) -> Pushback | None:
        """The first that may still be made. One that may not ends the run, or is let go."""
        for pushback in filter(None, pushbacks):
            if self._pushed_back[pushback.kind] < pushback.times:
                self._pushed_back[pushback.kind] += 1
                return pushback
            if isinstance(pushback.then, SkipCode):
                raise Skipped(pushback.then)
            if pushback.then == "give_up":
                raise NoAnswer
        return None

    async def _prove(self, script: Script | None) -> Verdict:
        patch, place = self.draft.patch, self._place
        adds = bool(self.draft.diagnosis and self.draft.diagnosis.requested)
        for each in self.tried:
            is_same = (each.draft.patch, each.script) == (patch, script)
            if is_same and each.verdict.proof.adds_feature == adds:
                return each.verdict
        fix = place.workshop, patch, place.redactor.text
        call = (
            partial(prove_build, *fix, self.trial.goal)
            if self.trial
            else partial(prove, *fix, self._task.error, script, adds_feature=adds)
        )
        return await place.journal.step(f"proof/{len(self.tried) + 1}/{patch.id}", Verdict, call)

    async def _is_already_fixed(self, script: Script | None) -> bool:
        deployed, error = self._place.deployed, self._task.error
        if deployed is None or error is None:
            return False
        self._place.tell("Running the test on the deployed commit")
        tests = split(self.draft.patch, self._base.tree).tests
        moved = Patch.over(deployed.tree, {change.path: change.after for change in tests})
        call = partial(reproduces, deployed, moved, error, script)
        return await self._place.journal.step(f"deployed/{len(self.tried)}/{moved.id}", bool, call)

    def _script(self) -> Script | None:
        name, content = self._script_name, self.draft.stated.script
        return Script(name, content) if name and content else None

    def _shelf(self) -> Shelf:
        base, patch = self._base, self.draft.patch
        return Shelf(PatchedTree(base.tree, patch), base.hide) if patch else base


def _stands(candidate: Candidate) -> bool:
    return candidate.verdict.proof.status is not ProofStatus.REFUTED
