"""What a sandbox job needs so that its test commands report to darner."""

import json
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import resources
from importlib.resources.abc import Traversable

from darner.sandbox.interface import FILES, WORK

_PROBE_ENDINGS = (".py", ".cjs", ".mjs", ".sh")


@dataclass(frozen=True)
class Watch:
    """The production error's type, which may be dotted, and its culprit's tree path."""

    type: str
    path: str


@dataclass(frozen=True)
class Instruments:
    """For the job's fields of the same names. Each command is the user's, after one of darner's."""

    commands: tuple[str, ...]
    files: Mapping[str, bytes]
    variables: Mapping[str, str]


def instrument(
    commands: Sequence[str],
    *,
    variables: Mapping[str, str],
    root: str,
    only: Sequence[str] = (),
    watch: Watch | None = None,
    files_at: str = FILES,
    tree_at: str = WORK,
) -> Instruments:
    """Probes for commands that run in `root` with the resource's own `variables`.

    `only` names the test files of interest, as tree paths. Runners leave out the others
    where they can, and never gain a file by it.
    """
    probes = f"{files_at}/probes"
    settings = {"tree": tree_at, "only": list(only)}
    files = {**probe_files(), "probes/settings.json": json.dumps(settings).encode()}
    if watch:
        # Node prints a code after the name: `TypeError [ERR_INVALID_URL]`.
        name = watch.type.partition(" [")[0].rpartition(".")[2]
        files["probes/watch.json"] = json.dumps({"type": name, "path": watch.path}).encode()
    python_path = [f"{probes}/python", variables.get("PYTHONPATH")]
    node_options = [f'--require "{probes}/node/preload.cjs"', variables.get("NODE_OPTIONS")]
    return Instruments(
        tuple(f". {shlex.quote(probes)}/shims.sh; {command}" for command in commands),
        files,
        {
            **variables,
            "DARNER_PROBES": probes,
            "PYTHONPATH": ":".join(filter(None, python_path)),
            "NODE_OPTIONS": " ".join(filter(None, node_options)),
        },
    )


@cache
def probe_files() -> dict[str, bytes]:
    return dict(_files_under(resources.files(__package__) / "probes", "probes"))


def _files_under(folder: Traversable, path: str) -> Iterator[tuple[str, bytes]]:
    for entry in folder.iterdir():
        if entry.is_dir():
            yield from _files_under(entry, f"{path}/{entry.name}")
        elif entry.name.endswith(_PROBE_ENDINGS):
            yield f"{path}/{entry.name}", entry.read_bytes()
