"""`darner sarif`"""

import re
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from darner.cli import options
from darner.cli.inputs import read_input
from darner.cli.service.client import Client
from darner.cli.service.lists import SHORT_ID, Cursor, Limit, print_page
from darner.cli.terminal.output import Json, print_json, printable
from darner.cli.terminal.tables import minute, on_one_line, print_table
from darner.records.plurals import counted
from darner.records.problem import Problem

sarif = typer.Typer(help="Fix what a SARIF file reports.", no_args_is_help=True)

_PATH = "/sarif-uploads"


@sarif.command()
def upload(
    file: Annotated[str, typer.Argument(metavar="FILE", help="SARIF 2.1.0, or - for stdin.")],
    commit: Annotated[
        str | None,
        typer.Option(metavar="REF", help="The one scanned. By default the file's, or HEAD."),
    ] = None,
    root: Annotated[
        str, typer.Option(metavar="DIR", help="The repository's folder that the scanner ran in.")
    ] = "",
    min_severity: Annotated[
        Literal["nit", "minor", "major", "critical"], typer.Option(help="Leave what is slighter.")
    ] = "major",
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The most new issues. By default 3.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would happen.")] = False,
    repo: options.Repo = Path(),
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """Make issues of the worst new findings. Each starts a run that ends in a draft.

    The commit must be on the production branch. Uploading the same results again adds nothing.
    """
    from darner.sources.scanners.sarif.documents import MAX_FILE_MB
    from darner.sources.scanners.sarif.reading import read_sarif

    content = read_input(file, MAX_FILE_MB)
    names_commit = any(one.commit for run in read_sarif(content) for one in run.origins)
    query = {
        **_scanned(repo, commit or (None if names_commit else "HEAD")),
        "root": root,
        "min_severity": min_severity,
        "limit": limit,
        "dry_run": dry_run,
    }
    client = Client(project)
    given = {name: value for name, value in query.items() if value}
    made = client.call(
        "POST", _PATH, params={"project_id": client.project_id, **given}, content=content
    )
    return print_json(made) if json else _describe(made)


@sarif.command("list")
def list_uploads(
    context: typer.Context,
    limit: Limit = 25,
    cursor: Cursor = None,
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """List the latest uploads, with what became of their results."""

    client = Client(project)
    page = client.read(_PATH, limit=limit, cursor=cursor)
    none = "There are no uploads. Send one with `darner sarif upload FILE`."
    print_page(context, page, _print_uploads, none, json=json)


def _print_uploads(uploads: list[Json]) -> None:
    rows = [
        (
            ", ".join(one["tools"]),
            one["commit"][:SHORT_ID],
            one["result_count"],
            sum(one["counts"].get(fate, 0) for fate in ("created", "came_back")),
            *(one["counts"].get(fate, 0) for fate in ("known", "left")),
            one["uploaded_by"],
            minute(one["uploaded_at"]),
        )
        for one in uploads
    ]
    headings = ("Tools", "Commit", "Results", "New", "Known", "Left", "By", "Uploaded (UTC)")
    print_table(headings, rows, cut="Tools")


def _scanned(repo: Path, name: str | None) -> dict[str, str | None]:
    """The commit, and where its checkout lies. A full hash needs no checkout."""
    from darner.git.repository import Repository
    from darner.records.deployment import FULL_HASH

    is_enough = name is None or re.fullmatch(FULL_HASH, name)
    try:
        checkout = Repository.containing(repo)
    except Problem as problem:
        if is_enough:
            return {"commit": name}
        raise Problem(problem.cause, "Upload from the checkout, or give a full --commit.") from None
    if name and not is_enough and not (name := checkout.find_commit(name)):
        raise Problem("The checkout has no such commit.", "Fetch it, or check --commit.")
    return {"commit": name, "checkout": str(checkout.folder)}


def _describe(made: Any) -> None:
    from darner.sources.scanners.fates import TAKEN, Fate

    tools, total = on_one_line(", ".join(made["tools"]) or "no tool"), made["result_count"]
    print(f"{counted(total, 'result')} from {tools} at {made['commit'][:SHORT_ID]}")
    for fate, count in made["counts"].items():
        print(f"  {count:>{len(f'{total:,}')},}  {Fate(fate).message}")
    if new := [one for one in made["findings"] if one["fate"] in TAKEN]:
        print()
        # Anyone can read the CI log of a public repository.
        is_public = made["private"] is False and not sys.stdout.isatty()
        rows = [_row(one, withheld=is_public and one["security_impact"]) for one in new]
        print_table(("Issue", "Severity", "Rule", "Place", "Title"), rows, cut="Title")
    notes = [
        *(
            f"No run for {one['issue_id'][:SHORT_ID]}: {one['no_run']}"
            for one in new
            if one["no_run"]
        ),
        *made["notes"],
        made["repeated"] and "These results came before, and made no issue twice.",
        made["dry_run"] and "This was a dry run: nothing was recorded or started.",
    ]
    if said := [on_one_line(note) for note in notes if note]:
        print(printable("\n" + "\n".join(said)))


def _row(one: Any, *, withheld: bool) -> tuple[object, ...]:
    place = f"{one['path']}:{one['line']}" if one["line"] else one["path"]
    said = (None, None, "A security finding") if withheld else (one["rule"], place, one["title"])
    return one["issue_id"] and one["issue_id"][:SHORT_ID], one["severity"], *said
