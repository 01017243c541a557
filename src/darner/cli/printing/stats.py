"""A project's stats, for a person."""

from darner.cli.terminal.output import Json
from darner.cli.terminal.tables import print_fields, print_table
from darner.records.times import DAY, HOUR, MINUTE

_COLUMNS = {
    "date": "Day (UTC)",
    "issues_opened": "Issues",
    "pull_requests_opened": "Fix PRs",
    "pull_requests_merged": "Merged",
    "improvements_observed_live": "Seen live",
    "issue_resolutions": "Resolved",
}
_UNITS = ((DAY, "days"), (HOUR, "hours"), (MINUTE, "minutes"))


def print_stats(stats: Json) -> None:
    outcomes = stats["outcomes"]
    days = [day | got["counts"] for day, got in zip(stats["days"], outcomes["days"], strict=True)]
    total = stats["totals"] | outcomes["totals"] | {"date": "Total"}
    rows = [[day[name] for name in _COLUMNS] for day in (*days, total)]
    print_table(tuple(_COLUMNS.values()), rows)
    figures = {
        "Merged by people": ("share_merged_by_people", "{:.0%} of those that they decided".format),
        "Error to pull request": ("median_seconds_to_pull_request", _median),
        "Cost per merged fix": ("cost_per_merged_fix_usd", "${:,.2f}".format),
    }
    known = {
        label: words(outcomes[name])
        for label, (name, words) in figures.items()
        if outcomes[name] is not None
    }
    if critical := outcomes["current"]["known_open_critical_count"]:
        known["Open critical findings"] = f"{critical:,}"
    if known:
        print()
        print_fields(known)


def _median(seconds: float) -> str:
    size, unit = next((pair for pair in _UNITS if seconds >= 2 * pair[0]), (1, "seconds"))
    return f"{seconds / size:.0f} {unit} (median)"
