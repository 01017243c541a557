"""When a submission goes back to the model, how often, and what happens after that."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from darner.fixing.submission import Draft
from darner.policy.patches.verdict import PatchVerdict
from darner.policy.patches.weakening import Sign
from darner.records.diagnosis import Category, Confidence
from darner.records.excerpts import excerpt, some_of
from darner.records.proof import MEDDLING, Proof, ProofReason, ProofStatus
from darner.records.review import Finding
from darner.records.skips import SkipCode

_OUTPUT_CHARACTERS = 3500


@dataclass(frozen=True)
class Pushback:
    """Made at most `times` for each `kind`. Once they are used up, `then` decides."""

    kind: str
    times: int
    then: SkipCode | Literal["give_up", "go_on"]
    complaints: Sequence[str] = ()
    output: str = ""


def on_form(complaints: Sequence[str]) -> Pushback | None:
    return Pushback("form", 4, "give_up", complaints) if complaints else None


def on_diagnosis(draft: Draft) -> Pushback | None:
    if (diagnosis := draft.diagnosis) is None:
        return None
    if not diagnosis.fixable:
        return Pushback("unfixable", 0, SkipCode.NOT_FIXABLE)
    if diagnosis.confidence is Confidence.LOW:
        return Pushback("unsure", 0, SkipCode.LOW_CONFIDENCE)
    if not diagnosis.evidence:
        complaint = "No quote in `evidence` is in the repository as it was before your edits."
        return Pushback("evidence", 2, SkipCode.LOW_CONFIDENCE, [complaint])
    return None


def on_report(draft: Draft) -> Pushback | None:
    """What the reporter did not ask for can only be the fix of a defect."""
    if (diagnosis := draft.diagnosis) is None or diagnosis.requested:
        return None
    if not (draft.stated.request or diagnosis.category is Category.IMPROVEMENT):
        return None
    complaint = (
        "Nothing new may be added, since `request` does not hold three or more words in a row of"
        " the reporter's own. Copy theirs exactly. If they ask for nothing, empty `request` and"
        " only mend the defect, or set `fixable` to false."
    )
    is_new = diagnosis.category is Category.IMPROVEMENT
    return Pushback("request", 1, SkipCode.NOT_FIXABLE if is_new else "go_on", [complaint])


def on_finding(proofs: Sequence[Proof]) -> Pushback | None:
    """A test that passes without the fix speaks against the finding, until one fails."""
    *earlier, latest = proofs
    passes = [proof.reason is ProofReason.PASSES_BEFORE for proof in earlier]
    if latest.reason is not ProofReason.PASSES_BEFORE and (latest.before or not any(passes)):
        return None
    complaint = (
        "No test shows the finding: yours passes without the fix, so it may be false. Send the"
        " input that shows it, or set `fixable` to false."
    )
    return Pushback("finding", 1, SkipCode.NOT_REPRODUCED, [complaint])


def before_proof(
    draft: Draft, judged: PatchVerdict, lacks_script: bool, *, may_be_fixed: bool
) -> list[Pushback]:
    """`may_be_fixed` allows a script alone, which shows that newer code has the fix."""
    found = []
    if not draft.patch and not (may_be_fixed and draft.stated.script):
        complaint = "There are no edits. Send them, or set `fixable` to false."
        found.append(Pushback("empty", 1, SkipCode.NO_PATCH, [complaint]))
    if judged.skipped in (SkipCode.POSSIBLE_CREDENTIAL, SkipCode.POSSIBLE_PERSONAL_DATA):
        lines = (*judged.credential_lines, *judged.personal_data_lines)
        complaint = (
            "The patch adds what looks like a credential or personal data, at"
            f" {some_of([f'{found.path}:{found.line}' for found in lines])}. Reuse a value that the"
            " repository already has. A made-up password or token must be under 8 characters."
        )
        found.append(Pushback("secret", 1, judged.skipped, [complaint]))
    if judged.violations:
        broken = [f"{each.message} {each.code.remedy}" for each in judged.violations]
        found.append(Pushback("violation", 1, SkipCode.PATCH_REJECTED, broken))
    if lacks_script:
        found.append(
            Pushback("test", 2, "go_on", ["`script` is missing, so nothing proves the fix."])
        )
    elif lacks_test(draft, judged):
        found.append(Pushback("test", 2, "go_on", ["The fix has no regression test. Add one."]))
    return found


def lacks_test(draft: Draft, judged: PatchVerdict) -> bool:
    excused = draft.stated.no_test or draft.stated.script
    return judged.needs_test and not judged.changed_tests and not excused


def on_weakening(signs: Sequence[Sign]) -> Pushback | None:
    if not signs:
        return None
    complaint = (
        "The patch changes what existing tests check, at"
        f" {some_of([f'{sign.path}:{sign.line}' for sign in signs])}. If they assert the bug"
        " itself, submit with no edits. Otherwise restore them, and fix it so that they pass."
    )
    return Pushback("weakening", 1, "go_on", [complaint])


def on_unanswered(draft: Draft, findings: Sequence[Finding]) -> Pushback | None:
    if len(draft.stated.answers) >= len(findings):
        return None
    return Pushback("unanswered", 1, "go_on", [f"Give {len(findings)} `answers`, in order."])


def on_proof(proof: Proof, *, has_error: bool) -> list[Pushback]:
    found = []
    if proof.status is ProofStatus.REFUTED and proof.reason:
        complaints = [f"{proof.reason.message} {proof.detail}", proof.reason.remedy]
        found.append(Pushback("refuted", 3, "give_up", complaints, _short(proof.output)))
    if meddling := [s for s in proof.suspicions if s.code in MEDDLING]:
        complaints = [f"{s.path}:{s.line or 1}: {s.code.message} {s.code.remedy}" for s in meddling]
        found.append(Pushback("setup", 1, "go_on", complaints))
    if proof.status is ProofStatus.FAILS_BEFORE and has_error and proof.before:
        advice = "Make the test reach that error with production's kind of input, if any input can."
        found.append(
            Pushback("other", 1, "go_on", [proof.detail, advice], _short(proof.before.output))
        )
    return found


def _short(output: str) -> str:
    return excerpt(output, _OUTPUT_CHARACTERS)
