"""A result as the JSON that people and scripts get, with whatever holds a secret hidden."""

from collections.abc import Callable
from dataclasses import asdict, replace

import msgspec

from darner.fixing.diff_view import diff_view
from darner.fixing.hiding import ABOUT_A_PATH, hide_fields, with_texts_changed
from darner.proof.views import Json, explained, verdict_view
from darner.records.event import MappedError
from darner.records.excerpts import one_line
from darner.records.patch import Patch
from darner.records.resource import Resource
from darner.records.review import Review
from darner.records.run import Result
from darner.records.skips import SkipCode
from darner.redaction.exact import hide_values
from darner.redaction.redactor import Redactor

MAY_ADD_CREDENTIAL = "Hidden: the fix may add a credential."
# The texts that may quote a fix.
_QUOTING = (
    *ABOUT_A_PATH,
    *("fix_summary", "choices", "choices_to_confirm", "not_fixed", "why_no_test", "observations"),
    *("command", "output", "tests", "broken", "flaky", "detail"),
)


def result_view(result: Result, redactor: Redactor) -> Json:
    fix, diagnosis, failure = result.fix, result.diagnosis, result.failure
    holds, script = fix.holds if fix else (), result.script
    if script:
        script = replace(script, content=hide_values(script.content, result.flagged))
    view = msgspec.to_builtins(
        {
            "status": "failed" if failure else "completed",
            "title": diagnosis and diagnosis.title,
            **({"fix_summary": diagnosis.title} if fix and diagnosis else {}),
            "category": diagnosis and diagnosis.category,
            "diagnosis": diagnosis,
            "plan": result.plan,
            "changed_files": fix.patch.paths if fix else [],
            **({"choices": fix.choices} if fix and fix.choices else {}),
            "not_fixed": fix and fix.not_fixed,
            "no_test": fix and fix.no_test,
            "why_no_test": fix and fix.why_no_test,
            "hold_reasons": [asdict(hold) | explained(hold.code) for hold in holds],
            "violations": [asdict(v) | {"remedy": v.code.remedy} for v in result.violations],
            **verdict_view(result.verdict),
            "script": script,
            "review": result.review and _review_view(result.review),
            "pull_request_skipped": result.skipped,
            "failure": failure and asdict(failure) | explained(failure.code),
            "usage": result.usage,
        }
    )
    if held := result.skipped is SkipCode.POSSIBLE_CREDENTIAL:
        view = with_texts_changed(view | {"plan": None, "script": None}, _unquoted)
    return {
        **hide_fields(view, redactor),
        **diff_view(fix.patch if fix else Patch(), redactor, held, result.flagged),
        "failing_test": diff_view(result.failing_test, redactor, held, result.flagged)["diff"],
        "unfinished_diff": diff_view(result.unfinished, redactor, held, result.flagged)["diff"],
    }


def subject_view(
    error: MappedError, result: Result, resource_of: Callable[[str], Resource]
) -> Json:
    """The issue that a run worked on, and each resource's part in it."""
    last, culprit = error.event.chain[-1], error.culprit
    paths = {
        "issue": [culprit.path],
        "cause": [culprit.path, *(e.path for e in result.diagnosis.evidence)]
        if result.diagnosis
        else [],
        "fix": result.paths_to_change,
    }
    roles: dict[tuple[str, str], list[str]] = {}
    for role, found in paths.items():
        for key in sorted({(r.name, r.root) for r in map(resource_of, found)}):
            roles.setdefault(key, []).append(role)
    resources = [
        {"resource": {"name": name, "root": root}, "roles": parts}
        for (name, root), parts in roles.items()
    ]
    return {
        "resource": resources[0]["resource"],
        "resources": resources,
        "issue": {
            "title": one_line(f"{last.type or 'Error'}: {last.message}", 200),
            "culprit": f"{culprit.frame.function or '?'} ({culprit.path})",
            "source": error.event.source,
        },
    }


def _unquoted(text: str, field: str, _record: Json) -> str:
    return MAY_ADD_CREDENTIAL if text and field in _QUOTING else text


def _review_view(review: Review) -> Json:
    # msgspec would leave out the fields of a finding that the model left out.
    view = {name: value for name, value in asdict(review).items() if value != ()}
    return view | ({"stopped_message": review.stopped.message} if review.stopped else {})
