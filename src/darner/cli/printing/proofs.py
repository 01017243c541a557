"""A proof and the repository's checks, for a person."""

from darner.cli.terminal.output import Json
from darner.cli.terminal.page import Page
from darner.records.excerpts import some_of


def print_proof(page: Page, view: Json) -> None:
    proof = view["proof"]
    refuted = proof["status"] == "refuted"
    style = "green" if proof["proven"] else "red" if refuted else "yellow"
    state = f"{proof['status']} ({proof['reason']})" if proof["reason"] else proof["status"]
    if not (proof["proven"] or proof["reason"]):
        state += ", but not proven"
    page.heading("Proof", state, f"bold {style}")
    page.say(f"{proof['message']} {proof['detail']}")
    if proof["tests"]:
        page.say(some_of(proof["tests"]), label="Tests:")
    if proof["before"]:
        page.say(proof["before"]["command"], "red", "Without the fix:")
        page.block(proof["before"]["output"])
    if proof["output"]:
        page.say("", style, "What stopped the proof:")
        page.block(proof["output"])
    elif proof["after"]:
        page.say(proof["after"]["command"], style, "With the fix:")
        page.block(proof["after"]["output"] or "(no output; exit 0)", most=12)
    for suspicion in proof["suspicions"]:
        text = place(suspicion["path"], suspicion["line"]) + suspicion["message"]
        page.say(text, "yellow", f"{suspicion['code']}:")
    if proof["reason"]:
        page.say(proof["remedy"], label="Next:")
    _print_checks(page, view["repository_checks"])


def _print_checks(page: Page, checks: Json) -> None:
    is_good = checks["status"] == "passed"
    style = "green" if is_good else "red" if checks["broken"] else "yellow"
    page.heading("Repository checks", checks["status"], style)
    if not is_good:
        page.say(checks["message"])
    for command in checks.get("commands", ()):
        counted = {None: "", 0: ", no tests ran", 1: ", 1 test"}.get(
            tests := command.get("tests"), f", {tests} tests"
        )
        where = f" in {command['root']}" if command["root"] else ""
        page.say(
            f"{command['command']}{where} ({command['seconds']:.1f} s{counted})",
            label=f"{command['status']}:",
        )
    if checks["already_failing"]:
        page.say(f"{checks['already_failing']} failed on the base commit already.")
    if checks["flaky"]:
        page.say(some_of(checks["flaky"]), "yellow", "Flaky:")


def place(path: str | None, line: int | None) -> str:
    return "" if not path else f"{path}:{line}: " if line else f"{path}: "
