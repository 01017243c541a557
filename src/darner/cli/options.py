"""Options that several commands take."""

from pathlib import Path
from typing import Annotated, Literal

import typer

Json = Annotated[bool, typer.Option("--json", help="Print only JSON on stdout.")]
Repo = Annotated[Path, typer.Option("--repo", metavar="DIR", help="The checkout to work on.")]

ModelName = Annotated[
    str | None,
    typer.Option("--model", metavar="PROVIDER:NAME", help="By default, chosen from the key set."),
]
ModelUrl = Annotated[
    str | None,
    typer.Option("--model-url", metavar="URL", help="An OpenAI-compatible chat endpoint."),
]
TranscriptFile = Annotated[
    Path | None,
    typer.Option("--transcript", metavar="FILE", help="Write all that is sent to the model here."),
]

IssueNumber = Annotated[
    int | None,
    typer.Option("--issue", min=1, metavar="N", help="Which issue, if the file holds several."),
]
SourceMaps = Annotated[
    list[Path] | None,
    typer.Option("--source-maps", metavar="PATH", help="A source map, or a folder of them."),
]

Sandbox = Annotated[
    Literal["auto", "bubblewrap", "docker", "podman"],
    typer.Option(envvar="DARNER_SANDBOX", help="Where commands run."),
]
Project = Annotated[
    str | None,
    typer.Option(
        "--project",
        envvar="DARNER_PROJECT",
        metavar="NAME",
        help="Its name or id. A lone project is the default.",
    ),
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
