"""The branch name and commit message of a fix."""

import re
import textwrap

from darner.git.branches import PREFIX
from darner.policy.posted_text import commit_text
from darner.policy.titles import fix_title
from darner.records.review import ReviewVerdict
from darner.records.run import Result
from darner.records.tree import Tree
from darner.redaction.redactor import Redactor

_PLAIN_TITLE = "apply a darner fix"


def branch_name(result: Result, run_id: str, redactor: Redactor) -> str:
    words = re.findall(r"[a-z]+", _title(result, redactor).lower())[:6]
    return f"{PREFIX}/{'-'.join([*words, run_id[:6]])[-60:].lstrip('-')}"


def commit_message(result: Result, tree: Tree, redactor: Redactor) -> str:
    assert result.fix and result.diagnosis and result.verdict and result.review
    proof, review = result.verdict.proof, result.review
    paragraphs = [result.diagnosis.root_cause]
    if not proof.proven:
        doubt = proof.reason or next(
            s.code for s in proof.suspicions if s.code == "changes_test_setup"
        )
        paragraphs.insert(0, f"This fix is not proven. {doubt.message}")
    if review.verdict is not ReviewVerdict.PASSED and review.stopped:
        paragraphs.insert(0, f"This fix did not pass review. {review.stopped.message}")
    paragraphs += [f"Choice: {choice}" for choice in result.fix.choices]
    paragraphs += [f"Not fixed here: {result.fix.not_fixed}"] if result.fix.not_fixed else []
    body = (
        textwrap.fill(commit_text(text), 72, break_long_words=False, break_on_hyphens=False)
        for text in paragraphs
        if not redactor.holds_secret(text)
    )
    subject = fix_title(_title(result, redactor), result.fix.patch, tree).text
    trailers = f"Darner-Proof: {proof.status}\nDarner-Review: {review.verdict}\n"
    return "\n\n".join([subject, *body, trailers])


def _title(result: Result, redactor: Redactor) -> str:
    title = result.diagnosis.title if result.diagnosis else ""
    return title if title and not redactor.holds_secret(title) else _PLAIN_TITLE
