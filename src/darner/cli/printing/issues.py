"""Issues, for a person."""

from darner.cli.printing.runs import print_runs, resource_words, source_words
from darner.cli.printing.told import print_told
from darner.cli.service.lists import SHORT_ID
from darner.cli.terminal.output import Json
from darner.cli.terminal.page import Page
from darner.cli.terminal.tables import minute, on_one_line, print_fields, print_table

_MOST_FRAMES = 10


def print_issues(issues: list[Json]) -> None:
    headings = ("ID", "Status", "Title", "Resource", "Environment", "Events", "Last seen (UTC)")
    rows = [
        (
            issue["id"][:SHORT_ID],
            issue["status"],
            issue["title"],
            issue["resource"]["name"],
            issue["environment"],
            issue["event_count"],
            minute(issue["last_seen_at"]),
        )
        for issue in issues
    ]
    print_table(headings, rows, cut="Title")


def print_change(done: str, issue: Json) -> None:
    print(done, on_one_line(f"{issue['id'][:SHORT_ID]}: {issue['title']}"))


def print_issue(issue: Json) -> None:
    why = issue["why_no_run"]
    print_fields(
        {
            "Issue": issue["id"],
            "Title": issue["title"],
            "Culprit": issue["culprit"],
            "Status": issue["status"],
            "Severity": issue.get("severity"),
            "Source": source_words(issue) + ", which anyone could have sent" * issue["public"],
            "Resource": resource_words(issue["resource"]),
            "Environment": issue["environment"],
            "Release": issue["last_release"],
            "Events": issue["event_count"],
            "First seen": minute(issue["first_seen_at"], "UTC"),
            "Last seen": minute(issue["last_seen_at"], "UTC"),
            "Resolved": minute(issue["resolved_at"], "UTC"),
            "Came back": minute(issue["regressed_at"], "UTC"),
            "Link": issue["url"],
            "No new run": why and f"{why['message']} {why['remedy']}",
        }
    )
    print_told(Page(), issue, issue)
    if issue["latest_event"]:
        print("\nLatest event")
        for line in _event_lines(issue["latest_event"]):
            print(" ", on_one_line(line))
    if issue["runs"]:
        print()
        print_runs(issue["runs"])
    if (more := issue["run_count"] - len(issue["runs"])) > 0:
        print(f"{more} more: darner list --issue {issue['id']}")


def _event_lines(event: Json) -> list[str]:
    """The exception raised last comes first, and in each the innermost frame."""
    request = " ".join(str(event["request"].get(name) or "") for name in ("method", "url"))
    lines = [text for text in (request.strip(), *event["message"].split("\n")) if text]
    for number, raised in enumerate(reversed(event["chain"])):
        said = ": ".join(filter(None, (raised["type"], raised["message"])))
        lines += f"{'Caused by ' * bool(number)}{said}".split("\n")
        for frame in raised["frames"][: -_MOST_FRAMES - 1 : -1]:
            place = ":".join(str(part) for part in (frame["file"], frame["line"]) if part)
            lines.append(f"  at {frame['function'] or '?'} ({place})")
            if frame["code"]:
                lines.append(f"       {frame['code'].strip()[:200]}")
        if (left_out := len(raised["frames"]) - _MOST_FRAMES) > 0:
            lines.append(f"  [{left_out} more frames: see --json]")
    return lines
