"""A run, for a person: diagnosis, diff, proof, review and cost."""

from darner.cli.printing.proofs import place, print_proof
from darner.cli.terminal.page import Page
from darner.proof.views import Json, explained
from darner.publishing.outcomes import CiOutcome, DraftReason
from darner.records.conversation import Usage
from darner.records.diagnosis import NoTestReason
from darner.records.plurals import counted
from darner.records.skips import SkipCode


def print_run(run: Json) -> None:
    page = Page()
    issue = run["issue"]
    page.heading("Issue" if "url" in issue else "Error", issue["title"])
    where = issue.get("url") or f"in {issue['culprit'] or 'the build'}"
    page.say(f"{where}, at {run['source_commit']['sha'][:10]}")
    for note in run["notes"]:
        page.say(note, "yellow")
    print_work(page, run)
    _print_ending(page, run)
    if run["pull_request"]:
        _print_pull_request(page, run)
    elif problem := run.get("publish_problem"):
        print_stop(page, "No pull request", _skip_of(run) | problem, run)


def print_work(page: Page, run: Json) -> None:
    """As much as the run has of a diagnosis, a fix, a proof and a review, and what they cost."""
    if run["diagnosis"]:
        _print_diagnosis(page, run["diagnosis"])
    if run["plan"]:
        _print_plan(page, run["plan"], has_diff=bool(run["diff"]))
    if run["diff"]:
        _print_fix(page, run)
    if run["unfinished_diff"]:
        page.heading("An unfinished fix", "proven, but not committed")
        page.diff(run["unfinished_diff"])
    elif run["failing_test"]:
        page.heading("A test that fails", "for whoever takes over")
        page.diff(run["failing_test"])
    if run["script"]:
        page.heading("Proof script", f"{run['script']['name']}, not committed")
        page.block(run["script"]["content"], most=60)
    if run["proof"]:
        print_proof(page, run)
    if run["review"]:
        _print_review(page, run["review"])
    used, unconfirmed = Usage(**run["usage"]), Usage(**run.get("unconfirmed_usage", {}))
    if used.calls or unconfirmed.calls:
        page.heading("Usage", run["model"])
    if used.calls:
        page.say(str(used))
    if unconfirmed.calls:
        page.say(str(unconfirmed), "yellow", "With no answer, at most:")


def _print_diagnosis(page: Page, diagnosis: Json) -> None:
    page.heading("Diagnosis", f"{diagnosis['category']}, {diagnosis['confidence']} confidence")
    page.say(diagnosis["summary"])
    page.say(diagnosis["root_cause"], label="Root cause:")
    for evidence in diagnosis["evidence"]:
        page.say(f"{place(evidence['path'], evidence['line'])}{evidence['code']}", "cyan")
    if diagnosis["confidence"] == "medium":
        page.say("Check the root cause before you merge.", "yellow")


def _print_plan(page: Page, plan: Json, *, has_diff: bool) -> None:
    files = () if has_diff else plan["files"]
    if plan["steps"] or files or plan["risks"]:
        page.heading("Plan")
    for number, step in enumerate(plan["steps"], 1):
        page.say(step, label=f"{number}.")
    if files:
        page.say(", ".join(files), label="Files:")
    for risk in plan["risks"]:
        page.say(risk, label="Risk:")


def _print_fix(page: Page, run: Json) -> None:
    page.heading("Fix", run["title"])
    page.diff(run["diff"])
    if run.get("choices"):
        page.heading("Choices to confirm")
        for choice in run["choices"]:
            cleared = run["review"] and choice not in run["review"].get("choices_to_confirm", ())
            page.say(
                choice, "" if cleared else "yellow", "Cleared by review:" if cleared else "Yours:"
            )
    if run["not_fixed"]:
        page.heading("Not fixed here")
        page.say(run["not_fixed"])
    if run["no_test"]:
        page.heading("No test", run["no_test"], "yellow")
        page.say(run["why_no_test"] or NoTestReason(run["no_test"]).message)
    if run["hold_reasons"]:
        page.heading("Look closely")
        for hold in run["hold_reasons"]:
            page.say(hold["question"], "yellow", f"{hold['code']}:")


def _print_review(page: Page, review: Json) -> None:
    passed, rounds = review["verdict"] == "passed", review["rounds"]
    state = f"{review['verdict']} after {counted(rounds, 'round')}"
    if not rounds:
        state = f"{review['verdict']}: no reviewer could run"
    page.heading("Review", state, "green" if passed else "bold red")
    if review["stopped"]:
        page.say(review["stopped_message"], label="Stopped:")
    for finding in review.get("open_findings", ()):
        text = place(finding["file"], finding["line"]) + finding["explanation"]
        page.say(
            text, "yellow" if passed else "red", "Note:" if passed else f"{finding['severity']}:"
        )
    for question in review.get("person_reasons", ()):
        text = place(question["file"], question["line"]) + question["question"]
        page.say(text, "yellow", f"For you to decide ({question['kind']}):")
    for observation in review.get("observations", ()):
        page.say(observation, label="Observed:")


def _print_ending(page: Page, run: Json) -> None:
    if run["branch"]:
        proven, passed = run["proof"]["proven"], run["review"]["verdict"] == "passed"
        name = "Proven fix" if proven else "Unproven fix"
        state = "on a new branch" + ("" if passed else ", which did not pass review")
        page.heading(name, state, "green" if proven and passed else "yellow")
        review = run["review"]
        lists = ("open_findings", "person_reasons", "choices_to_confirm")
        points = [
            run["proof"]["suspicions"],
            run["hold_reasons"],
            *(review.get(n, ()) for n in lists),
        ]
        if count := sum(map(len, points)):
            page.say(f"Points above to check before you merge: {count}.", "yellow")
        page.verbatim(f"  git show {run['branch']}")
    if run["branch"] or run["pull_request"] or "publish_problem" in run:
        return
    print_stop(page, "No fix", run["failure"] or _skip_of(run), run)


def _skip_of(run: Json) -> Json:
    code = SkipCode(run["pull_request_skipped"])
    return {"code": code, **explained(code)}


def print_stop(page: Page, name: str, why: Json, run: Json) -> None:
    page.heading(name, why["code"], "red" if run["status"] == "failed" else "yellow")
    page.say(f"{why['message']} {why.get('detail', '')}")
    for violation in run["violations"]:
        page.say(violation["message"], label=f"{violation['code']}:")
    page.say(why["remedy"], label="Next:")


def _print_pull_request(page: Page, run: Json) -> None:
    pull = run["pull_request"]
    state, style = ("a draft", "yellow") if pull["draft"] else ("ready for review", "green")
    page.heading("Pull request", state, style)
    if pull["draft_reason"]:
        page.say(DraftReason(pull["draft_reason"]).message)
    if run["first_bad_commit"]:
        page.say(f"The bug came with commit {run['first_bad_commit'][:10]}.")
    if pull["ci"]:
        page.say(CiOutcome(pull["ci"]).message)
    for hold in pull["ci_holds"]:
        page.say(hold["question"], "yellow", f"{hold['code']}:")
    for note in pull["notes"]:
        page.say(note, "yellow")
    page.verbatim(f"  {pull['url']}")
