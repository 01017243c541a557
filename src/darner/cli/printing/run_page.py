"""A run of the service, for a person."""

from darner.cli.printing.delivery import decision_words, print_pull_request, print_wait
from darner.cli.printing.lineage import print_aftermath
from darner.cli.printing.runs import (
    commit_words,
    resource_words,
    source_words,
    status_words,
    target_words,
)
from darner.cli.printing.told import print_told
from darner.cli.printing.work import print_stop, print_work
from darner.cli.service.lists import SHORT_ID
from darner.cli.terminal.output import Json
from darner.cli.terminal.page import Page
from darner.cli.terminal.tables import minute, print_fields


def print_run_page(run: Json) -> None:
    issue, commit, started_by = run["issue"], run["source_commit"], run["started_by"]
    by = f"by {started_by}" if started_by else f"trigger: {run['trigger']}"
    print_fields(
        {
            "Run": run["id"],
            "Status": status_words(run),
            "Now": run["activity"] if run["progress"] and not run["failure"] else None,
            "Resource": resource_words(run["resource"]),
            "Title": run["title"],
            "Issue": issue["id"],
            "Issue title": issue["title"],
            "Issue source": source_words(issue),
            "Issue link": issue["url"],
            "Source": commit and commit_words(commit, of_finding=bool(run["finding"])),
            "Delivery": target_words(run),
            "Started": f"{minute(run['created_at'], 'UTC')} ({by})",
            "Revises": run["revises"],
            "Approval": decision_words(run["approval"]),
            "Finished": minute(run["finished_at"], "UTC"),
        }
    )
    page = Page()
    print_told(page, run, issue)
    if run["diagnosis"] and run["diagnosis"].get("requested"):
        page.heading("Requested change", "this proposes something new, and is no fix", "yellow")
    print_work(page, run)
    _print_outcome(page, run)
    print_aftermath(page, run)


def _print_outcome(page: Page, run: Json) -> None:
    failure, skip = run["failure"], run["skip"]
    name = "No pull request" if run["diff"] else "No fix"
    if run["revises"]:
        name = "Not revised"
    if run["target"] and (commit := run["target"]["commit"]):
        page.heading("Committed", f"{commit[:12]} on {run['target']['branch']}", "green")
        return
    if failure:
        print_stop(page, "Waiting" if run["progress"] else name, failure, run)
    elif run["progress"] and run["status"] != "pr_open":
        page.heading("No fix yet", "darner is still at work")
        page.verbatim(f"  darner show {run['id'][:SHORT_ID]} --follow")
    elif why := run["source_unavailable"]:
        print_stop(page, name, skip | {"detail": why["message"], "remedy": why["remedy"]}, run)
    elif skip:
        print_stop(page, name, skip, run)
    elif not run["pull_request"] and run["status"] != "awaiting_approval":
        page.heading(name, "no reason was recorded", "yellow")
    print_wait(page, run)
    if run["pull_request"]:
        print_pull_request(page, run)
    elif run["diff_applies"]:
        page.verbatim(f"  darner show {run['id']} --diff | git apply")
