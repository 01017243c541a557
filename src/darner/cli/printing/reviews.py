"""Reviews and their findings, on a terminal."""

from collections.abc import Sequence

from darner.cli.service.lists import SHORT_ID
from darner.cli.terminal.output import Json
from darner.cli.terminal.page import Page
from darner.cli.terminal.tables import minute, on_one_line, print_fields, print_table

_STYLES = {"critical": "bold red", "major": "red", "minor": "yellow", "nit": "dim"}


def print_reviews(reviews: Sequence[Json]) -> None:
    rows = [
        (
            f"#{review['pull_request']['number']}",
            review["head_sha"][:SHORT_ID],
            review["status"].replace("_", " "),
            _tally(review) if review["status"] == "published" else None,
            review["pull_request"]["title"],
            minute(review["created_at"]),
        )
        for review in reviews
    ]
    print_table(("Pull", "Commit", "Status", "Findings", "Title", "Asked (UTC)"), rows, cut="Title")


def print_review(review: Json) -> None:
    pull, reason, page = review["pull_request"], review["reason"], Page()
    moved = " (the pull request has moved on)" if pull["head_sha"] != review["head_sha"] else ""
    is_scanned = review["files_read"] is not None
    print_fields(
        {
            "Pull request": f"#{pull['number']} {pull['title']}",
            "URL": pull["url"],
            "Commit": review["head_sha"][:SHORT_ID] + moved,
            "Status": review["status"].replace("_", " "),
            **(_scan_fields(review) if is_scanned else {}),
        }
    )
    if reason:
        print()
        page.say(f"{reason['message']} {reason['remedy']}", "yellow")
    _print_findings(page, review)
    if review["findings"] and review["status"] == "published":
        page.heading("Fixes")
        _print_fixes(page, review)


def print_checkout_review(review: Json) -> None:
    span = f"{review['base_sha'][:SHORT_ID]}..{review['head_sha'][:SHORT_ID]}"
    print_fields({"Commits": span, **_scan_fields(review)})
    _print_findings(Page(), review)


def _scan_fields(review: Json) -> Json:
    cost = review["cost_usd"]
    return {
        "Findings": _tally(review),
        "Files read": f"{review['files_read']:,}"
        + (" (part of the change was not read)" if review["truncated"] else ""),
        "Model used": f"{review['tokens']:,} tokens" + ("" if cost is None else f", ${cost:.2f}"),
    }


def _tally(review: Json) -> str:
    return ", ".join(f"{count} {name}" for name, count in review["severities"].items()) or "none"


def _print_findings(page: Page, review: Json) -> None:
    for finding in review["findings"]:
        kind = finding["severity"] + (", security" if finding["security_impact"] else "")
        page.heading(on_one_line(finding["title"]), kind, _STYLES[finding["severity"]])
        place = finding["path"] + (f":{finding['line']}" if finding["line"] else "")
        facts = [on_one_line(place), finding["rule"], finding.get("id", "")[:SHORT_ID]]
        page.verbatim(f"  {'  '.join(facts)}".rstrip(), "cyan")
        page.say(finding["explanation"])
        if code := _code(finding):
            page.block(code)
        if run_id := finding.get("run_id"):
            page.say(f"See run {run_id[:SHORT_ID]}.", "dim")
        elif unfixable := finding.get("unfixable"):
            page.say(unfixable["message"], "dim")


def _code(finding: Json) -> str:
    if not (excerpt := finding.get("excerpt")):
        return str(finding.get("code", ""))
    numbered = enumerate(excerpt["lines"], excerpt["first_line"])
    last = finding["end_line"] or finding["line"]
    return "\n".join(line for number, line in numbered if finding["line"] <= number <= last)


def _print_fixes(page: Page, review: Json) -> None:
    for fix in review["fixes"]:
        run, pull = fix["run"], fix["run"]["pull_request"]
        status = run["status"].replace("_", " ") + (f", {pull['url']}" if pull else "")
        page.say(f"Run {run['id'][:SHORT_ID]} ({fix['delivery']}): {status}")
    if why_not := review["offer"]["why_not_stacked"]:
        page.say(f"{why_not['message']} {why_not['remedy']}", "dim")
    else:
        command = f"darner findings fix {review['pull_request']['number']}"
        page.say(f"Apply them with `{command}`, or add a finding's ID to fix only that one.")
