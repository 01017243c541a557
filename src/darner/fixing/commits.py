"""The branch name and commit message of a fix."""

import re
import textwrap
from collections.abc import Callable

from darner.git.branches import PREFIX
from darner.policy.wording.masking import NUMBER, STRING
from darner.policy.wording.posted_text import commit_text
from darner.records.excerpts import one_line
from darner.records.proof import ProofStatus, SuspicionCode
from darner.records.run import Result
from darner.redaction.redactor import Redactor

_MAX_PARAGRAPHS = 30
_PLAIN_TITLE = "apply a darner fix"


def branch_name(summary: str, run_id: str) -> str:
    words = re.findall(r"[a-z]+", summary.replace(NUMBER, "").replace(STRING, "").lower())[:6]
    return f"{PREFIX}/{'-'.join([*words, run_id[:6]])[-60:].lstrip('-')}"


def commit_message(
    subject: str, result: Result, redactor: Redactor, mask: Callable[[str], str] = str
) -> str:
    assert result.fix and result.diagnosis and result.verdict and result.review
    fix, proof, review = result.fix, result.verdict.proof, result.review
    paragraphs = []
    if review.stopped:
        paragraphs.append(f"This fix did not pass review. {review.stopped.message}")
    if not proof.proven:
        doubt = proof.reason or SuspicionCode.CHANGES_TEST_SETUP
        paragraphs.append(f"This fix is not proven. {doubt.message}")
    paragraphs.append(result.diagnosis.root_cause)
    paragraphs += [f"Choice: {choice}" for choice in fix.choices]
    paragraphs += [f"Not fixed here: {fix.not_fixed}"] if fix.not_fixed else []
    paragraphs += [f"Open finding ({f.severity}): {f.explanation}" for f in review.open_findings]
    paragraphs += [f"To decide ({q.kind}): {q.question}" for q in review.person_reasons]
    paragraphs += [f"Check {s.path}:{s.line}: {s.code.message}" for s in proof.suspicions]
    paragraphs += [f"Check: {hold.question}" for hold in fix.holds]
    body = (
        textwrap.fill(
            commit_text(one_line(mask(text), 2000)),
            72,
            break_long_words=False,
            break_on_hyphens=False,
        )
        for text in paragraphs[:_MAX_PARAGRAPHS]
        if not redactor.holds_secret(text)
    )
    return "\n\n".join([subject, *body, _trailers(result)])


def public_commit_message(subject: str, result: Result) -> str:
    """Nothing that a model wrote."""
    return f"{subject}\n\n{_trailers(result)}"


def _trailers(result: Result) -> str:
    assert result.verdict and result.review
    proof = result.verdict.proof
    status = proof.status if proof.proven else ProofStatus.UNPROVEN
    return f"Darner-Proof: {status}\nDarner-Review: {result.review.verdict}\n"


def fix_summary(result: Result, redactor: Redactor) -> str:
    title = result.diagnosis.title if result.diagnosis else ""
    return title if title and not redactor.holds_secret(title) else _PLAIN_TITLE
