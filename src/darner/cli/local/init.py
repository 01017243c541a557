"""`darner init`: writes darner.toml from what the repository declares."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from darner.cli.options import Json, Repo
from darner.cli.terminal.output import print_json, printable
from darner.records.problem import Problem
from darner.records.resource import Resource

Force = Annotated[bool, typer.Option("--force", help="Replace an existing darner.toml.")]


def init(repo: Repo = Path(), force: Force = False, as_json: Json = False) -> None:
    """Detect set-up and test commands, and write them to darner.toml."""
    from darner.git.repository import Repository
    from darner.proof.commands.detection import TOP, detect_projects
    from darner.proof.commands.scripts import split_checks
    from darner.proof.commands.settings import FILE_NAME
    from darner.proof.commands.template import write_settings

    repository = Repository.containing(repo)
    tree = repository.tree(repository.head())
    projects = detect_projects(tree)
    resources = [split_checks(project.resource, tree) for project in projects]
    possible = {
        resource.name: [service for service in project.services if not service.certain]
        for resource, project in zip(resources, projects, strict=True)
    }
    path = repository.folder / FILE_NAME
    _save(path, write_settings(resources or [Resource(TOP)], possible), force)
    if as_json:
        print_json({"path": str(path), "resources": [asdict(each) for each in resources]})
    else:
        print(printable("\n".join(_summary(path, resources))))


def _save(path: Path, text: str, force: bool) -> None:
    try:
        if force:
            # Writing through a committed symlink would change a file elsewhere.
            path.unlink(missing_ok=True)
        with path.open("x", encoding="utf-8", errors="replace") as file:
            file.write(text)
    except FileExistsError:
        raise Problem(f"{path} already exists.", "Edit it, or replace it with --force.") from None
    except OSError as error:
        raise Problem(f"Cannot write {path}: {error.strerror}.", "Check the folder.") from None


def _summary(path: Path, resources: Sequence[Resource]) -> Iterator[str]:
    for resource in resources:
        yield resource.name
        services = resource.services.splitlines() if resource.services else ()
        test = resource.test or ("none found",)
        rows = {"setup": resource.setup, "build": resource.build, "test": test}
        for key, lines in {**rows, "lint": resource.lint, "services": services}.items():
            yield from (f"  {'' if index else key:10}{line}" for index, line in enumerate(lines))
        yield ""
    if resources:
        yield f"Wrote {path}. Next, try these commands in the sandbox: darner doctor"
    else:
        yield "The last commit has no Python, Node or Go project."
        yield f"Wrote {path}. Add your commands to it, then run: darner doctor"
