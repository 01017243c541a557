"""The workflow gate's verdict, as JSON and as text for a person."""

from collections import defaultdict
from collections.abc import Iterator

from darner.policy.workflows.advice import Advice, AdviceCode
from darner.policy.workflows.edits import Edit
from darner.policy.workflows.facts import Stage
from darner.policy.workflows.reasons import Reason
from darner.policy.workflows.verdict import HeldJob, Verdict
from darner.records.codes import Code
from darner.records.excerpts import some_of
from darner.records.plurals import counted
from darner.records.tree import Tree, decode

_MOMENTS = {
    Stage.OPEN: "before its pull request opens",
    Stage.CI: "before its CI starts",
    Stage.QUEUE: "before it joins the merge queue",
}
# Such advice already shows the remedy.
_REMOVING_THE_CAUSE = (AdviceCode.COMPLETE_GATE, AdviceCode.DROP_PRIVILEGES)
_PLACES_SHOWN = 3
_LINE_SHOWN = 400


def as_json(verdict: Verdict, stage: Stage) -> dict[str, object]:
    return {
        "held": verdict.held,
        "stage": stage,
        "jobs": [entry for job in verdict.jobs for entry in _job_entries(job)],
        "unreadable": list(verdict.unreadable),
        "unreadable_reasons": [
            {"path": path, "line": error.line, "message": f"The file {error.reason}."}
            for path, error in verdict.unreadable.items()
        ],
        "outside_ci": list(verdict.outside_ci),
    }


def _job_entries(job: HeldJob) -> Iterator[dict[str, object]]:
    advice = [{**_words(one.code), "edits": list(map(vars, one.edits))} for one in job.advice]
    for trigger, reasons in job.reasons_by_trigger.items():
        yield {
            "path": job.path,
            "job": job.job,
            "trigger": trigger,
            "line": job.line,
            "sha256": job.sha256,
            "reasons": [
                {**_words(r.code), "path": r.path, "line": r.line, "detail": r.detail}
                for r in reasons
            ],
            "advice": advice,
        }


def _words(code: Code) -> dict[str, str]:
    return {"code": code.value, "message": code.message, "remedy": code.remedy}


def as_text(verdict: Verdict, stage: Stage, tree: Tree) -> Iterator[str]:
    edited = {edit.path for job in verdict.jobs for one in job.advice for edit in one.edits}
    texts = {path: decode(content) for path, content in tree.read_many(sorted(edited))}
    for path, error in verdict.unreadable.items():
        yield f"{path}:{error.line}: the file {error.reason}. Correct or delete it."
        yield ""
    for job in verdict.jobs:
        yield f"{job.path}:{job.line}: job {job.job}, on {', '.join(job.reasons_by_trigger)}"
        yield from _reasons(job)
        for place, advice in enumerate(job.advice):
            yield from _advice(advice, "Or" if place else "To clear it", job.path, texts)
        yield ""
    for entry, service in verdict.outside_ci.items():
        yield f"{entry} belongs to {service}, so darner will leave starting CI to a person."
    yield from _summary(verdict, stage)


def left_by_diff(verdict: Verdict) -> str:
    """What still holds fixes once the mild edits are made; empty when nothing does."""
    jobs = [f"{job.path}:{job.job}" for job in verdict.jobs if not job.mild_advice]
    return some_of([*verdict.unreadable, *jobs], 3)


def _reasons(job: HeldJob) -> Iterator[str]:
    by_code: dict[Code, list[Reason]] = defaultdict(list)
    for reason in job.reasons:
        by_code[reason.code].append(reason)
    for code, reasons in by_code.items():
        yield f"  {code.message} [{code}]"
        for reason in reasons[:_PLACES_SHOWN]:
            where = _where(reason.path, reason.line, job.path)
            if reason.detail or reason.path != job.path:
                yield f"    {where}: {reason.detail}".removesuffix(": ")
        if len(reasons) > _PLACES_SHOWN:
            yield f"    and {len(reasons) - _PLACES_SHOWN} more"
        if not job.advice or job.advice[0].code not in _REMOVING_THE_CAUSE:
            yield f"    {code.remedy}"


def _advice(advice: Advice, lead: str, path: str, texts: dict[str, str]) -> Iterator[str]:
    yield f"  {lead}: {advice.code.message} {advice.code.remedy}"
    for edit in advice.edits:
        yield f"    {_where(edit.path, edit.line, path)}"
        yield from (
            f"      {line[:_LINE_SHOWN]}" for line in _changed_lines(edit, texts[edit.path])
        )


def _changed_lines(edit: Edit, text: str) -> list[str]:
    before = text[text.rfind("\n", 0, edit.offset) + 1 : edit.offset]
    end = edit.offset + len(edit.old)
    after = text[end : text.find("\n", end) + 1 or len(text)]
    old = (before + edit.old + after).splitlines()
    new = (before + edit.new + after).splitlines()
    removed = [f"- {line}" for line in old if line not in new]
    return removed + [f"+ {line}" for line in new if line not in old]


def _where(path: str, line: int, job_path: str) -> str:
    return f"line {line}" if path == job_path else f"{path}:{line}"


def _summary(verdict: Verdict, stage: Stage) -> Iterator[str]:
    read = counted(verdict.workflow_count, "workflow")
    if not verdict.held:
        yield f"No job holds a fix {_MOMENTS[stage]} ({read} at HEAD)."
        if stage is Stage.OPEN:
            yield "Run with --stage ci to see whether darner would also start its CI."
        return
    counts = ((len(verdict.jobs), "job"), (len(verdict.unreadable), "unreadable workflow"))
    causes = " and ".join(counted(count, noun) for count, noun in counts if count)
    yield f"Every fix is held {_MOMENTS[stage]}, by {causes} ({read} at HEAD)."
    if verdict.mildest_edits:
        yield "Add --diff to get the edits as a patch. Commit them, then check again."
