"""Two reviewers read a fix at the same time, each with a fresh context and a brief of its own."""

import re
from dataclasses import dataclass, replace

import msgspec

from darner.fixing.briefing.code import code_changed
from darner.fixing.briefing.error_text import describe_error
from darner.fixing.briefing.mentions import function_at, mentions
from darner.fixing.briefing.opening import describe_task, places_of
from darner.fixing.conversation import Conversation, Line, NoAnswer
from darner.fixing.fixer import Candidate
from darner.fixing.guidance import Guidance
from darner.fixing.hiding import with_source_hidden
from darner.fixing.lookups import Lookups
from darner.fixing.rounds import Report
from darner.fixing.schemas import NUMBER, TEXT, many, one_of, record
from darner.fixing.shelf import Shelf
from darner.fixing.wording import prompt
from darner.git.diffs import write_diff
from darner.proof.parts import split
from darner.records.concurrency import together
from darner.records.conversation import Tool
from darner.records.failures import FailureCode, RunFailure
from darner.records.patch import Patch, PatchedTree
from darner.records.review import QuestionKind, Review, Severity
from darner.records.task import Task

BRIEFS = ("cause", "callers")
PATIENCE = 3
CODE_CHARACTERS = 5500

# One line must name each file: a deleted one has no `+++ b/`, and an empty one no `---` either.
_NEEDLESS_HEADER = re.compile(
    r"^(?:index .*\n|diff --git .*\n(?=(?:(?:new|old|deleted|index) .*\n)*--- )"
    r'|--- .*\n(?=\+\+\+ "?b/.*\n@@ ))',
    re.MULTILINE,
)
_PLACE = {"file": TEXT, "line": NUMBER}
_FIELDS = {
    "findings": many(
        record("severity explanation", severity=one_of(Severity), **_PLACE, explanation=TEXT)
    ),
    "questions": many(record("kind question", kind=one_of(QuestionKind), **_PLACE, question=TEXT)),
    "observations": many(TEXT),
    "cleared_choices": many(NUMBER),
}
_SIGN_FIELDS = {"weakening_signs": many(NUMBER), "harmless_signs": many(NUMBER)}


@dataclass(frozen=True)
class Reviewers:
    task: Task
    line: Line
    base: Shelf

    async def read(
        self,
        number: int,
        candidate: Candidate,
        earlier: Review | None,
        earlier_patch: Patch,
    ) -> list[Report | FailureCode]:
        """Each reviewer's report on one round, or why it gave none."""
        patch, signs, base = candidate.draft.patch, candidate.signs, self.base
        shelf = Shelf(PatchedTree(base.tree, patch), base.hide)
        task, error, source = self.task, self.task.error, split(patch, base.tree).source
        code = code_changed(shelf, source, places_of(task), CODE_CHARACTERS)
        changed = (function_at(shelf, c.path, h.new.start + 1) for c in source for h in c.hunks)
        then = PatchedTree(base.tree, earlier_patch)
        now = {
            path: shelf.tree.read(path) if path in shelf.tree.paths else None
            for path in {*patch.paths, *earlier_patch.paths}
        }
        values = {
            "problem": describe_error(error, brief=True) if error else describe_task(task, 8000),
            "kind": task.kind,
            "has_log": bool(task.build and task.build.error),
            "feedback": self.task.feedback,
            "draft": candidate.draft,
            "diff": self._diff(patch),
            "code": str(code),
            "mentions": mentions(code, changed),
            "script": candidate.script,
            "proof": candidate.verdict.proof,
            "signs": signs,
            "earlier": earlier,
            "since": self._diff(Patch.over(then, now)) if earlier else "",
        }
        fields = _FIELDS | (_SIGN_FIELDS if signs else {})
        asking = {"unasked": many(TEXT)} if task.kind == "report" else {}
        required = " ".join(["findings", *asking])
        tool = Tool("report", "Give your review.", record(required, **fields, **asking))

        async def one(brief: str) -> Report | FailureCode:
            guidance = Guidance(base)
            talk = Conversation(
                replace(self.line, about=patch.id),
                f"reviewer-{brief}-{number}",
                prompt("reviewer", brief=prompt(f"brief_{brief}")),
                Lookups(lambda: shelf, guidance).tools,
                tool,
                PATIENCE,
            )
            opening = prompt("review", guidance=guidance.for_paths(patch.paths), **values)
            return await _report(talk, opening, len(signs))

        return await together(*map(one, BRIEFS))

    def _diff(self, patch: Patch) -> str:
        """Without those of git's header lines that add nothing."""
        diff = write_diff(Patch.of(with_source_hidden(change, self.base.hide) for change in patch))
        return _NEEDLESS_HEADER.sub("", diff).strip("\n")


async def _report(talk: Conversation, message: str, signs: int) -> Report | FailureCode:
    report: Report | FailureCode = FailureCode.NO_DIAGNOSIS
    try:
        for _ in range(2):
            given = {k: v for k, v in (await talk.ask(message)).items() if v is not None}
            try:
                report = msgspec.convert(given, Report, strict=False)
            except msgspec.ValidationError as error:
                message = f"The arguments do not fit the tool: {error}. Report again."
                continue
            if not report.unjudged(signs):
                break
            message = f"Report again, with a verdict on each of the {signs} signs."
    except NoAnswer:
        pass
    except RunFailure as failure:
        return report if isinstance(report, Report) else failure.code
    return report
