"""Reads the error that a command is given: a file, standard input or a Sentry issue's URL."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import typer

from darner.cli.inputs import open_input
from darner.cli.map_files import find_source_maps
from darner.cli.secrets import own_redactor
from darner.cli.terminal.output import printable, warn
from darner.errors.flaw import Flaw, Unreadable
from darner.errors.issues import Gathered, Issue, gather
from darner.errors.minified import missing_maps
from darner.errors.reading import read_events
from darner.errors.titles import culprit_text, title
from darner.records.event import Event
from darner.records.plurals import counted
from darner.records.problem import Interrupted, Problem

Hide = Callable[[str], str]

_LISTED = 30


def load_error(
    name: str,
    *,
    pick: int | None = None,
    source_maps: Sequence[Path] = (),
    interactive: bool = False,
) -> Event:
    return load_issue(name, pick, source_maps, interactive).event


def load_issue(
    name: str, pick: int | None, source_maps: Sequence[Path], interactive: bool
) -> Issue:
    """One issue, with its most useful event. `pick` counts from 1, as `darner errors` lists them.

    What is printed is redacted. The event that is returned is not.
    """
    hide = own_redactor().text
    gathered = read_issues(name, source_maps)
    issues = gathered.issues
    traced = [n for n, issue in enumerate(issues, 1) if _has_trace(issue)]
    if not traced:
        flaw = f" ({gathered.flaws[0]})" if gathered.flaws else ""
        raise Problem(
            f"No stack trace or build error was found in {_called(name)}{flaw}.",
            "Give a log that holds the whole trace, or a Sentry event.",
        )
    warn_of_gaps(name, gathered)
    if pick is None:
        pick = traced[0] if len(traced) == 1 else _ask(name, issues, traced, interactive, hide)
    if pick not in traced:
        raise Problem(
            f"There is no issue {pick} with a stack trace in {_called(name)}.",
            "See the numbers with `darner errors`.",
        )
    issue = issues[pick - 1]
    if maps := missing_maps(issue.event):
        warn(hide(minified_note(maps)))
    return issue


def read_issues(name: str, source_maps: Sequence[Path] = ()) -> Gathered:
    """Source maps are applied first, so that events are grouped by their real frames."""
    restore = find_source_maps(source_maps).restore if source_maps else lambda event: event
    return gather(restore(item) if isinstance(item, Event) else item for item in _read(name))


def _read(name: str) -> Iterator[Event | Flaw]:
    if is_url(name):
        from darner.sources.sentry.addresses import issue_address
        from darner.sources.sentry.issue_page import fetch_event

        address = issue_address(name, os.environ.get("SENTRY_URL"))
        yield fetch_event(address, os.environ.get("SENTRY_AUTH_TOKEN", ""))
        return
    with open_input(name) as stream:
        try:
            yield from read_events(stream)
        except Unreadable as error:
            raise Problem(
                f"Cannot read {_called(name)}, {error}.", "Give a whole log, event or OTLP request."
            ) from None


def _has_trace(issue: Issue) -> bool:
    return issue.event.source == "build" or any(link.frames for link in issue.event.chain)


def is_url(name: str) -> bool:
    return name.lower().startswith(("https://", "http://"))


def _called(name: str) -> str:
    """A URL is not repeated, since it may hold a password."""
    return "the Sentry issue" if is_url(name) else "standard input" if name == "-" else name


def _ask(name: str, issues: list[Issue], numbers: list[int], interactive: bool, hide: Hide) -> int:
    for number in numbers[:_LISTED]:
        print(describe(number, issues[number - 1], hide), file=sys.stderr)
    if len(numbers) > _LISTED:
        print(
            f"     and {len(numbers) - _LISTED} more, which `darner errors` lists", file=sys.stderr
        )
    # Standard input that held the log has nothing left to answer with.
    if not interactive or name == "-":
        raise Problem(f"{_called(name)} holds {len(numbers)} issues.", "Choose one with --issue N.")
    try:
        while (
            answer := typer.prompt("Which issue", numbers[0], type=int, err=True)
        ) not in numbers:
            warn(f"There is no issue {answer} in the list.")
    except typer.Abort:
        raise Interrupted(signal.SIGINT) from None
    return int(answer)


def describe(number: int, issue: Issue, hide: Hide) -> str:
    """Two lines for a list of issues."""
    facts = [counted(issue.event_count, "event")]
    if issue.event.source == "build":
        facts = ["failed build"]
    if place := culprit_text(issue.event, hide):
        facts.append(place)
    elif not _has_trace(issue):
        facts.append("no stack trace")
    lines = [f"{number:3}. {title(issue.event, hide)}", f"     {', '.join(facts)}"]
    return "\n".join(printable(line.replace("\n", " ")) for line in lines)


def minified_note(maps: list[str]) -> str:
    return f"Frames are still minified, for want of {', '.join(maps)}. Add --source-maps PATH."


def warn_of_gaps(name: str, gathered: Gathered) -> None:
    for flaw in gathered.flaws:
        warn(f"{_called(name)}, {flaw}.")
    if gathered.flaws_left_out:
        warn(f"{gathered.flaws_left_out} more parts of {_called(name)} could not be read.")
    if gathered.events_left_out:
        warn(f"{gathered.events_left_out} events are left out: there are too many issues to list.")
