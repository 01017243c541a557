"""What became of a merged fix, and a run's tie to an earlier one, in words."""

from darner.cli.printing.runs import status_words
from darner.cli.service.lists import SHORT_ID
from darner.cli.terminal.output import Json
from darner.cli.terminal.page import Page
from darner.cli.terminal.tables import minute
from darner.records.run_words import LINEAGE_WORDS, OUTCOME_WORDS, RELATION_WORDS

_STYLES = {"effective": "green", "inconclusive": "yellow", "ineffective": "red", "regressed": "red"}


def print_aftermath(page: Page, run: Json) -> None:
    if run["deploy_wait"] or run["fix_outcome"]:
        _print_fate(page, run)
    if run["lineage"]:
        _print_lineage(page, run["lineage"])
    if run["lineage_evidence"]:
        _print_evidence(page, run["lineage_evidence"])
    if revert := run["revert"]:
        state = revert["pull_request_state"]
        words = status_words(revert | {"failure": None}) if state == "none" else f"PR {state}"
        page.heading("Revert", revert["pull_request_skipped"] or words, "yellow")
        page.verbatim(f"  darner show {revert['run_id'][:SHORT_ID]}")


def _print_fate(page: Page, run: Json) -> None:
    wait, outcome = run["deploy_wait"], run["fix_outcome"]
    if wait and not (outcome and wait["code"] == "settling"):
        page.heading("After the merge", f"waiting: {wait['code']}", "yellow")
    else:
        page.heading("After the merge", outcome["state"], _STYLES.get(outcome["state"], ""))
        page.say(f"Live since {minute(run['pull_request']['deployed_at'], 'UTC')}")
        watching = f"darner watches for errors until {minute(outcome['watched_until'], 'UTC')}."
        page.say(
            watching if outcome["state"] == "watching" else OUTCOME_WORDS.get(outcome["state"], "")
        )
        if outcome["follow_ups"]:
            page.say(str(outcome["follow_ups"]), label="Follow-up runs:")
    if wait:
        page.say(f"{wait['message']} {wait['remedy']}")


def _print_lineage(page: Page, lineage: Json) -> None:
    opened = f"{lineage['pull_requests_opened']} of {lineage['pull_request_cap']} pull requests"
    reason = lineage["hold_reason"]
    page.heading("Lineage", f"{lineage['state']}, {opened}", "yellow" if reason else "")
    if parent := lineage["parent_run_id"]:
        page.say(
            RELATION_WORDS.get(lineage["relation"], RELATION_WORDS[None]).format(parent[:SHORT_ID])
        )
    else:
        page.say("This fix is its root.")
    if lineage["covered_by"]:
        page.say(f"The fix of run {lineage['covered_by'][:SHORT_ID]} covers it.")
    if reason:
        page.say(LINEAGE_WORDS.get(reason) or reason, "yellow")


def _print_evidence(page: Page, evidence: Json) -> None:
    if why := evidence["untraced"]:
        page.heading("A recent fix", f"of run {evidence['fix_run_id'][:SHORT_ID]}, not blamed")
        page.say(LINEAGE_WORDS.get(why) or why)
    facts = {
        "Files in common:": ", ".join(evidence["files"]),
        "Functions in common:": ", ".join(evidence["functions"]),
        "Deployed commit:": (evidence["commit_sha"] or "")[:7],
        "Occurrence judged:": minute(evidence["occurred_at"], "UTC"),
    }
    for label, fact in facts.items():
        if fact:
            page.say(fact, label=label)
