"""Options that several commands take."""

from pathlib import Path
from typing import Annotated, Literal

import typer

Json = Annotated[bool, typer.Option("--json", help="Print only JSON on stdout.")]
Repo = Annotated[Path, typer.Option("--repo", metavar="DIR", help="The checkout to work on.")]

Setup = Annotated[
    list[str] | None,
    typer.Option("--setup", metavar="CMD", help="Installs what the tests need. Repeatable."),
]
Test = Annotated[
    list[str] | None, typer.Option("--test", metavar="CMD", help="Runs the tests. Repeatable.")
]
Lint = Annotated[
    list[str] | None, typer.Option("--lint", metavar="CMD", help="Runs a linter. Repeatable.")
]
Services = Annotated[
    str | None,
    typer.Option("--services", metavar="CMD", help="Starts the tests' database in the sandbox."),
]
ResourceName = Annotated[
    str | None, typer.Option("--resource", metavar="NAME", help="The part of a monorepo to use.")
]
Image = Annotated[
    str | None, typer.Option("--image", metavar="IMAGE", help="Run in this container image.")
]
Backend = Annotated[
    Literal["auto", "bubblewrap", "docker", "podman"],
    typer.Option("--sandbox", envvar="DARNER_SANDBOX", help="Where commands run."),
]
AllowHost = Annotated[
    list[str] | None,
    typer.Option("--allow-host", metavar="HOST", help="Set-up reaches only these. Repeatable."),
]
NoNetwork = Annotated[bool, typer.Option("--no-network", help="Set-up reaches nothing.")]
CommandSeconds = Annotated[
    int, typer.Option("--command-seconds", min=1, metavar="N", help="Time limit for one command.")
]
MemoryMb = Annotated[
    int, typer.Option("--memory-mb", min=64, metavar="N", help="Memory limit for one command.")
]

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
