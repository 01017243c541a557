"""`darner sourcemaps`"""

from pathlib import Path
from typing import Annotated

import typer

from darner.cli import options
from darner.cli.service.client import Client
from darner.cli.terminal.output import print_json, printable, warn
from darner.records.plurals import counted

sourcemaps = typer.Typer(help="Upload source maps.", no_args_is_help=True)


@sourcemaps.command()
def upload(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A map, or a build's folder.")],
    release: Annotated[
        str | None, typer.Option(metavar="NAME", help="The release that the SDK reports.")
    ] = None,
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """Upload source maps, so that minified errors point at your source.

    Upload before you deploy: a map applies to the events that come after it.
    """
    from darner.cli.map_files import maps_in
    from darner.errors.minified import without_hash

    maps, client = maps_in(path), Client(project)
    top = path.absolute() if path.is_dir() else path.absolute().parent
    saved = []
    for one in maps:
        code, source_map = (part.decode(errors="replace") for part in one.load())
        script = printable(Path(one.script).relative_to(top).as_posix())
        files = {"script": script, "code": code, "source_map": source_map}
        saved.append(client.change("POST", "/source-maps", release=release, **files))
        if not json:
            debug_id = saved[-1]["debug_id"]
            print(f"{script}  debug id {debug_id}" if debug_id else script)
    if json:
        print_json({"release": release, "source_maps": saved})
    else:
        print(f"Uploaded {counted(len(saved), 'source map')}.")
    names = [Path(one["script"]).name for one in saved if not one["debug_id"]]
    if not release and (plain := [name for name in names if without_hash(name) == name]):
        warn(
            f"{plain[0]} has no debug id and no hash in its name, so it fits only events "
            "with no release. If your SDK sets one, upload again with --release."
        )
