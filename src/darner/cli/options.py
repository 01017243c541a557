"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print only JSON on stdout.")]
Repo = Annotated[Path, typer.Option("--repo", metavar="DIR", help="The checkout to work on.")]
