"""A fix's approval, held jobs and pull request, in words."""

import sys

from darner.cli.printing.work import print_work
from darner.cli.service.lists import SHORT_ID
from darner.cli.terminal.output import Json
from darner.cli.terminal.page import Page
from darner.cli.terminal.tables import minute, print_table
from darner.publishing.outcomes import DraftReason
from darner.records.excerpts import some_of
from darner.records.run_words import CI_WORDS, merge_words

_KINDS = {"draft": "Approval", "revision": "Approval (revision)", "held_fix": "Workflows"}
_DRAFTS = {code.value: f"{code.message} {code.remedy}" for code in DraftReason}


def print_waiting(fixes: list[Json]) -> None:
    rows = [
        (
            fix["run_id"][:SHORT_ID],
            _KINDS.get(fix["kind"], fix["kind"]),
            fix["title"],
            len(fix["changed_files"]),
            minute(fix["expires_at"]),
        )
        for fix in fixes
    ]
    print_table(("Run", "Waits on", "Title", "Files", "Expires (UTC)"), rows, cut="Title")
    verbs = dict.fromkeys("open" if fix["kind"] == "held_fix" else "approve" for fix in fixes)
    commands = " or ".join(f"`darner {verb} RUN`" for verb in verbs)
    sys.stdout.flush()
    print(f"\nRead one and decide with {commands}.", file=sys.stderr)


def print_to_decide(run: Json) -> None:
    page = Page()
    page.heading("Issue", run["issue"]["title"])
    print_work(page, run)
    if held := run["held_workflows"]:
        _print_jobs(page, "Jobs that hold it", held["jobs"])
    print(flush=True)


def print_wait(page: Page, run: Json) -> None:
    """What a person can do next about a fix that is not on the forge."""
    short, held = run["id"][:SHORT_ID], run["held_workflows"]
    if run["status"] == "awaiting_approval":
        until = minute(run["approval"]["expires_at"], "UTC") if run["approval"] else None
        page.heading("Awaiting approval", f"until {until}" if until else "", "yellow")
        page.verbatim(f"  darner approve {short} --diff-sha256 {run['diff_sha256']}")
        page.verbatim(f"  darner reject {short}")
    elif held and not run["revises"]:
        _print_jobs(page, "Jobs that hold it", held["jobs"])
        hashes = f"--diff-sha256 {run['diff_sha256']} --jobs-sha256 {held['jobs_sha256']}"
        page.verbatim(f"  darner open {short} {hashes}")
    elif run["diff"] and (run["skip"] or run["failure"]):
        page.verbatim(f"  darner runs publish {short}")


def decision_words(approval: Json | None) -> str | None:
    if not (approval and approval["decided_by"]):
        return None
    when = minute(approval["decided_at"], "UTC")
    return f"{approval['status']} by {approval['decided_by']}, {when}"


def print_pull_request(page: Page, run: Json) -> None:
    pull = run["pull_request"]
    is_open = pull["state"] == "open"
    state = "draft" if pull["draft"] and is_open else pull["state"]
    page.heading(f"Pull request #{pull['number']}", state)
    if state == "draft" and (why := pull["draft_reason"]):
        page.say(_DRAFTS.get(why) or why, "yellow")
    for label, time in (("Opened", pull["opened_at"]), ("Merged", pull["merged_at"])):
        if time:
            page.say(f"{label} {minute(time, 'UTC')}")
    if is_open:
        how = f" Start it with `darner ci {run['id'][:SHORT_ID]}`." if pull["ci"] == "held" else ""
        page.say(CI_WORDS.get(pull["ci"], pull["ci"]) + how, label="CI:")
    if is_open or run["autonomy"] == "merge":
        _print_merge(page, run, is_open=is_open)
    for note in pull["notes"]:
        page.say(note, "yellow")
    page.verbatim(f"  {pull['url']}")
    if run["ungated_workflows"]:
        _print_jobs(page, "Jobs that it opened past", run["ungated_workflows"])


def _print_merge(page: Page, run: Json, *, is_open: bool) -> None:
    merge, was_darners = run["merge"], run["autonomy"] == "merge"
    if was_darners:
        page.say(merge_words(merge), label="Merge:")
    if is_open and merge["message"]:
        page.say(merge["message"], "yellow" if merge["reason"] else "dim")
    for hold in merge["hold_reasons"]:
        paths = f" ({some_of(hold['paths'])})" if hold["paths"] else ""
        page.say(hold["question"] + paths, "yellow", f"{hold['code']}:")
    if was_darners and is_open and merge["status"] in ("held", "stopped"):
        page.say("The pull request is now yours to review and merge.")


def _print_jobs(page: Page, name: str, jobs: list[Json]) -> None:
    page.heading(name, "" if jobs else "none any more")
    for job in jobs:
        what = f"job {job['job']}, on {job['trigger']}" if job["job"] else "unreadable"
        page.say(f"{what} ({job['source']})", "yellow", f"{job['path']}:")
        if job["sha256"]:
            page.verbatim(f"    {job['sha256']}", "dim")
