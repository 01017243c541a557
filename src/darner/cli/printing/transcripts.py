"""A run's calls to its model, in words."""

from darner.cli.terminal.output import Json
from darner.cli.terminal.page import Page
from darner.cli.terminal.tables import minute
from darner.records.conversation import Usage


def print_transcript(exchanges: list[Json]) -> None:
    if not exchanges:
        print("No call to a model is kept for this run.")
    page = Page()
    for one in exchanges:
        page.heading(f"To {one['speaker']}", minute(one["time"], "UTC") or "", "dim")
        page.verbatim(one["sent"], "dim")
        page.heading("Reply", str(Usage(**one["usage"])), "dim")
        page.verbatim(
            "Withheld until the fix is cleared." if one["reply"] is None else one["reply"]
        )
