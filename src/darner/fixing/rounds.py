"""What a round of review decides."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from darner.policy.patches.weakening import Sign
from darner.records.failures import FailureCode
from darner.records.review import (
    Finding,
    Question,
    QuestionKind,
    Review,
    ReviewVerdict,
    Severity,
    StopCode,
)

MAX_ROUNDS = 3
_MAX_NOTES = 40
_SERIOUS = (Severity.MAJOR, Severity.CRITICAL)


@dataclass(frozen=True)
class Report:
    """One reviewer's answer. Choices and signs are numbered from 1."""

    findings: tuple[Finding, ...]
    questions: tuple[Question, ...] = ()
    observations: tuple[str, ...] = ()
    cleared_choices: tuple[int, ...] = ()
    weakening_signs: tuple[int, ...] = ()
    harmless_signs: tuple[int, ...] = ()
    unasked: tuple[str, ...] = ()

    def unjudged(self, signs: int) -> set[int]:
        return set(range(1, signs + 1)) - {*self.weakening_signs, *self.harmless_signs}


def decide_round(
    number: int,
    answers: Sequence[Report | FailureCode],
    own_findings: Sequence[Finding] = (),
    signs: Sequence[Sign] = (),
    choices: Sequence[str] = (),
) -> Review:
    """The review after this round. It goes on only if it neither passed nor stopped."""
    reports = [answer for answer in answers if isinstance(answer, Report)]
    everyone = len(reports) == len(answers)
    found = [*own_findings, *(f for report in reports for f in _findings(report, signs))]
    found = sorted(dict.fromkeys(found), key=lambda f: -list(Severity).index(f.severity))
    asked = [question for report in reports for question in _questions(report, signs)]
    review = Review(
        ReviewVerdict.PASSED,
        rounds=number if reports else number - 1,
        open_findings=tuple(f for f in found if f.severity is not Severity.NIT),
        person_reasons=tuple(dict.fromkeys(asked)),
        observations=_distinct([note for report in reports for note in _notes(report)]),
        choices_to_confirm=tuple(
            choice
            for place, choice in enumerate(choices, 1)
            if not (everyone and all(place in report.cleared_choices for report in reports))
        ),
    )
    if reports and (blocking := tuple(f for f in found if _sends_back(f, number))):
        serious = any(finding.severity in _SERIOUS for finding in blocking)
        return replace(
            review,
            verdict=ReviewVerdict.BLOCKED if serious else ReviewVerdict.CHANGES_REQUESTED,
            stopped=StopCode.ROUNDS if number == MAX_ROUNDS else None,
            open_findings=blocking,
        )
    if not everyone:
        return replace(review, verdict=ReviewVerdict.ERROR, stopped=_shortfall(number, answers))
    return review


def with_settled(review: Review, earlier: Sequence[Finding]) -> Review:
    """`earlier` sent the fix back. A note at the same place may be one of them, in other words."""
    if review.verdict is not ReviewVerdict.PASSED:
        return review
    noted = {(note.file, note.line) for note in review.open_findings}
    settled = (one for one in earlier if (one.file, one.line) not in noted)
    return replace(review, settled_findings=tuple(dict.fromkeys(settled)))


def _sends_back(finding: Finding, number: int) -> bool:
    """Once the fix has been revised, a minor finding is only a note."""
    return finding.severity in _SERIOUS or (finding.severity is Severity.MINOR and number == 1)


def _shortfall(number: int, answers: Sequence[Report | FailureCode]) -> StopCode:
    if FailureCode.BUDGET_EXHAUSTED in answers:
        return StopCode.BUDGET_EXHAUSTED
    if number > 1 and not any(isinstance(answer, Report) for answer in answers):
        return StopCode.REVIEWERS_FAILED
    return StopCode.TOO_FEW_REVIEWERS


def _findings(report: Report, signs: Sequence[Sign]) -> list[Finding]:
    weakened = [
        Finding(Severity.MAJOR, f"This weakens the tests: {sign.text}", sign.path, sign.line)
        for place, sign in enumerate(signs, 1)
        if place in report.weakening_signs
    ]
    unasked = [Finding(Severity.MAJOR, f"Nobody asked for this: {one}") for one in report.unasked]
    return [*report.findings, *weakened, *unasked]


def _questions(report: Report, signs: Sequence[Sign]) -> list[Question]:
    unjudged = [signs[place - 1] for place in sorted(report.unjudged(len(signs)))]
    return [
        *report.questions,
        *(
            Question(
                QuestionKind.NOT_REVIEWABLE, f"{s.kind.message} Is that right?", s.path, s.line
            )
            for s in unjudged
        ),
    ]


def _notes(report: Report) -> list[str]:
    nits = (finding.explanation for finding in report.findings if finding.severity is Severity.NIT)
    return [*report.observations, *nits]


def _distinct(notes: Sequence[str]) -> tuple[str, ...]:
    """Two reviewers often notice the same thing, in mostly the same words."""
    kept: dict[str, set[str]] = {}
    for note in notes[:_MAX_NOTES]:
        words = set(re.findall(r"\w+", note.lower()))
        if all(len(words & other) <= len(words | other) / 2 for other in kept.values()):
            kept[note] = words
    return tuple(kept)
