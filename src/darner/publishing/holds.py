"""What holds a fix, which of those holds keep its CI from starting, and when it is a draft."""

from collections.abc import Iterable

from darner.publishing.handover import Handover, Terms
from darner.publishing.outcomes import DraftReason
from darner.records.holds import ABOUT_MERGING, Hold, HoldCode, hold, merged_holds
from darner.records.review import ReviewVerdict


def run_holds(handover: Handover) -> list[Hold]:
    """Those that the issue, the proof and the review give."""
    if handover.reverts:
        return [hold(HoldCode.PERSON_MERGES)]
    review = handover.review
    passed = review.verdict is ReviewVerdict.PASSED
    applies = {
        HoldCode.UNPROVEN: not handover.verdict.proof.proven,
        HoldCode.PUBLIC_SOURCE: handover.subject.public,
        HoldCode.REVIEW_UNRESOLVED: not passed,
        HoldCode.REVIEW_NOTES: passed and bool(review.open_findings),
        HoldCode.CHOICES_TO_CONFIRM: bool(review.choices_to_confirm),
        HoldCode.NO_TEST: handover.fix.no_test is not None,
        **{HoldCode(question.kind.value): True for question in review.person_reasons},
    }
    return [hold(code) for code, found in applies.items() if found]


def against_ci(holds: Iterable[Hold | None]) -> tuple[Hold, ...]:
    return merged_holds(one for one in holds if one and one.code not in ABOUT_MERGING)


def draft_reason(handover: Handover, terms: Terms, has_outside_ci: bool) -> DraftReason | None:
    """None for a fix that opens ready for review."""
    if handover.reverts:
        return DraftReason.OPEN_PR if has_outside_ci else None
    if not handover.verdict.proof.proven:
        return DraftReason.UNPROVEN
    if handover.review.verdict is not ReviewVerdict.PASSED:
        return DraftReason.REVIEW_UNRESOLVED if terms.may_merge else DraftReason.OPEN_PR
    if terms.always_draft or (has_outside_ci and not terms.may_merge):
        return DraftReason.OPEN_PR
    return None
