"""Scans, for a person."""

from darner.cli.service.lists import SHORT_ID
from darner.cli.terminal.output import Json, printable
from darner.cli.terminal.page import Page
from darner.cli.terminal.tables import minute, on_one_line, print_fields, print_table
from darner.records.conversation import Usage


def print_scans(scans: list[Json]) -> None:
    headings = ("ID", "Status", "Commits", "Resources", "Found", "Created", "Requested (UTC)")
    rows = [
        (
            one["id"] and one["id"][:SHORT_ID],
            _state(one),
            _commits(one),
            _resources(one),
            *(one["counts"][name] if one["outcome"] else None for name in ("found", "created")),
            minute(one["requested_at"]),
        )
        for one in scans
    ]
    print_table(headings, rows, cut="Resources")
    if scans[0]["status"] == "waiting":
        print(f"\nA scan is waiting. {printable(scans[0]['message'])}")


def print_scan(scan: Json) -> None:
    counts = ", ".join(f"{count} {name}" for name, count in scan["counts"].items() if count)
    print_fields(
        {
            "Scan": scan["id"],
            "Status": f"{scan['status']}. {scan['message']}",
            "Commits": _commits(scan),
            "Resources": _resources(scan),
            "Findings": counts or ("none" if scan["outcome"] else None),
            "Model": Usage(**scan["usage"]) if scan["usage"]["calls"] else None,
            "Requested": minute(scan["requested_at"], "UTC"),
            "Ended": minute(scan["completed_at"], "UTC"),
        }
    )
    page = Page()
    for finding in scan["findings"]:
        security = ", security" if finding["security_impact"] else ""
        page.heading(on_one_line(finding["title"]), f"{finding['severity']}{security}")
        page.say(f"{finding['path']}:{finding['line']}  {finding['rule']}", "dim")
        page.say(finding["explanation"])
        issue = f"issue {finding['issue_id'][:SHORT_ID]}" if finding["issue_id"] else "no issue"
        page.say(issue, label=f"{finding['fate'].capitalize()}:")


def _state(scan: Json) -> str:
    cut = "truncated" if scan["truncated"] else None
    detail = scan["waiting_reason"] or scan["failure_code"] or cut or scan["outcome"]
    return str(scan["status"]) + ("" if detail in (None, "scanned") else f" ({detail})")


def _commits(scan: Json) -> str | None:
    commits = dict.fromkeys(filter(None, (scan["base_sha"], scan["head_sha"])))
    return "..".join(sha[:SHORT_ID] for sha in commits) or None


def _resources(scan: Json) -> str:
    return ", ".join(one["resource_name"] for one in scan["resources"])
