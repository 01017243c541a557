"""`darner errors`: the issues in a log or an event."""

from typing import TYPE_CHECKING, Annotated

import typer

from darner.cli.options import Json, SourceMaps
from darner.cli.output import print_json, warn

if TYPE_CHECKING:
    from darner.errors.issues import Issue


def errors(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A log or an event, - or a Sentry issue's URL.")
    ],
    source_maps: SourceMaps = None,
    json: Json = False,
) -> None:
    """List the issues in a log, a Sentry event or an OTLP request."""
    from darner.cli.error_input import describe, minified_note, read_findings, warn_of_gaps
    from darner.errors.minified import missing_maps

    findings = read_findings(file, source_maps or ())
    numbered = list(enumerate(findings.issues, 1))
    if json:
        flaws = [{"place": flaw.place, "cause": flaw.cause} for flaw in findings.flaws]
        print_json({"issues": [_as_json(*pair) for pair in numbered], "flaws": flaws})
    else:
        print("\n".join(describe(*pair) for pair in numbered) or "No errors found.")
    warn_of_gaps(file, findings)
    if maps := {name: None for issue in findings.issues for name in missing_maps(issue.event)}:
        warn(minified_note(list(maps)))


def _as_json(number: int, issue: "Issue") -> dict[str, object]:
    from darner.errors.frames import culprit
    from darner.errors.minified import missing_maps

    event, frame = issue.event, culprit(issue.event)
    return {
        "number": number,
        "error_type": event.last.type,
        "message": event.last.message,
        "culprit": frame and {"file": frame.file, "function": frame.function, "line": frame.line},
        "event_count": issue.event_count,
        "source": event.source,
        "exception": event.is_exception,
        "causes": [{"error_type": link.type, "message": link.message} for link in event.chain[:-1]],
        "missing_source_maps": missing_maps(event),
        "group": issue.key,
    }
