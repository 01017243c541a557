"""`darner errors`: the issues in a log or an event."""

from typing import TYPE_CHECKING, Annotated

import typer

from darner.cli.options import Json, SourceMaps
from darner.cli.terminal.output import print_json, warn

if TYPE_CHECKING:
    from darner.cli.local.error_input import Hide
    from darner.errors.issues import Issue


def errors(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A log or an event, - or a Sentry issue's URL.")
    ],
    source_maps: SourceMaps = None,
    json: Json = False,
) -> None:
    """List the issues in a log, a Sentry event or an OTLP request."""
    from threading import Thread

    from darner.cli.secrets import own_redactor

    # The rules load while the file is read.
    redactor = own_redactor()
    Thread(target=redactor.load).start()
    hide = redactor.text

    from darner.cli.local.error_input import describe, minified_note, read_issues, warn_of_gaps
    from darner.errors.minified import missing_maps

    gathered = read_issues(file, source_maps or ())
    numbered = list(enumerate(gathered.issues, 1))
    if json:
        flaws = [{"place": flaw.place, "cause": flaw.cause} for flaw in gathered.flaws]
        print_json({"issues": [_as_json(*pair, hide) for pair in numbered], "flaws": flaws})
    else:
        print("\n".join(describe(*pair, hide) for pair in numbered) or "No errors found.")
    warn_of_gaps(file, gathered)
    if maps := {name: None for issue in gathered.issues for name in missing_maps(issue.event)}:
        warn(hide(minified_note(list(maps))))


def _as_json(number: int, issue: "Issue", hide: "Hide") -> dict[str, object]:
    from darner.errors.frames import culprit
    from darner.errors.minified import missing_maps

    def shown(text: str | None) -> str | None:
        return text and hide(text)

    event, frame = issue.event, culprit(issue.event)
    return {
        "number": number,
        "error_type": shown(event.last.type),
        "message": shown(event.last.message),
        "culprit": frame
        and {"file": shown(frame.file), "function": shown(frame.function), "line": frame.line},
        "event_count": issue.event_count,
        "source": event.source,
        "exception": event.is_exception,
        "causes": [
            {"error_type": shown(link.type), "message": shown(link.message)}
            for link in event.chain[:-1]
        ],
        "missing_source_maps": [*map(hide, missing_maps(event))],
        "group": issue.key,
    }
