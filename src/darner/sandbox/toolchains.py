"""Finds the host's Pythons, Nodes and Gos, and the least of each that a sandbox has to see."""

import hashlib
import json
import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from darner.sandbox.engine import Mount, Tools, holds_home, shown_at
from darner.sandbox.files import write_atomically
from darner.sandbox.interface import Runtime, ToolMissing
from darner.sandbox.versions import Version, best_for, parse_version

SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin", "/usr/local/sbin", "/usr/sbin", "/sbin")

_PROGRAMS = {"python": "python3", "node": "node", "go": "go"}

# Each prints the real program, which a shim hides, and then its version.
_QUESTIONS = {
    "python": (
        "-Ic",
        "import ensurepip, sys; print(sys.executable); print(sys.version.split()[0])",
    ),
    "node": ("-p", "process.execPath + '\\n' + process.version"),
    "go": ("env", "GOROOT", "GOVERSION"),
}

# A variable that moves a version manager's folder, the usual folder, and the installs in it.
_MANAGERS = (
    ("PYENV_ROOT", ".pyenv", "versions/*"),
    ("UV_PYTHON_INSTALL_DIR", ".local/share/uv/python", "*"),
    ("NVM_DIR", ".nvm", "versions/node/*"),
    ("FNM_DIR", ".local/share/fnm", "node-versions/*/installation"),
    ("VOLTA_HOME", ".volta", "tools/image/node/*"),
    ("ASDF_DATA_DIR", ".asdf", "installs/{name}*/*"),
    ("ASDF_DATA_DIR", ".asdf", "installs/golang/*/go"),
    ("MISE_DATA_DIR", ".local/share/mise", "installs/{name}/*"),
    ("", ".", "*conda3"),
    ("", ".", "miniforge3"),
    ("", "sdk", "go*"),
)

# What decides where a shim leads.
_SHIM_FILES = (".pyenv/version", ".tool-versions", ".config/mise/config.toml")
_SHIM_VARIABLES = ("PATH", "PYENV_VERSION")

# An install's `etc` and `share` can hold registry tokens and personal files.
_PARTS = ("bin", "lib", "lib64", "libexec", "include", "ssl", "share/zoneinfo")


@dataclass(frozen=True)
class Toolchain:
    name: str
    program: Path
    version: Version

    @property
    def prefix(self) -> Path:
        return self.program.parent.parent

    @property
    def folders(self) -> list[Path]:
        if shown_at(self.program).startswith("/usr/"):
            return []
        if self.name == "go":
            return [self.prefix]
        return [self.prefix / part for part in _PARTS if (self.prefix / part).is_dir()]


def find_tools(runtimes: Sequence[Runtime], answers: Path) -> Tools:
    """`answers` is a folder that remembers what each program said about itself."""
    chosen = [_choose(runtime, answers) for runtime in runtimes]
    folders = {folder for toolchain in chosen for folder in toolchain.folders}
    # Python's own `bin` holds the user's scripts; the virtualenv stands in for it.
    path = [shown_at(one.program.parent) for one in chosen if one.name != "python"]
    pythons = [shown_at(one.program) for one in chosen if one.name == "python"]
    return Tools(
        id=repr([(str(one.program), one.version) for one in chosen]),
        mounts=tuple(Mount(folder, shown_at(folder)) for folder in sorted(folders)),
        path=tuple(sorted(path, key=SYSTEM_PATH.__contains__)),
        python=pythons[0] if pythons else "python3",
    )


def _choose(runtime: Runtime, answers: Path) -> Toolchain:
    found = best_for(runtime.version, lambda: _offers(runtime.name, answers), lambda t: t.version)
    if found is None:
        wanted = "Python 3 with its venv module" if runtime.name == "python" else runtime.name
        raise ToolMissing(f"The commands need {wanted}, which is not installed.")
    return found


def _offers(name: str, answers: Path) -> Iterator[Toolchain]:
    """Those on PATH in its order, then the other installed ones from the newest down."""
    folders = [Path(entry) for entry in (*os.get_exec_path(), *SYSTEM_PATH)]
    folders = [folder for folder in folders if folder.is_absolute()]
    on_path = (_ask(name, folder / _PROGRAMS[name], answers) for folder in folders)
    yield from filter(None, on_path)
    installed = (_ask(name, program, answers) for program in _installed(name, folders))
    yield from sorted(filter(None, installed), key=lambda one: one.version, reverse=True)


def _installed(name: str, path: Sequence[Path]) -> Iterator[Path]:
    for variable, usual, pattern in _MANAGERS:
        folder = Path(os.environ.get(variable) or Path.home() / usual)
        yield from sorted(folder.glob(f"{pattern.format(name=name)}/bin/{_PROGRAMS[name]}"))
    if name == "python":
        for folder in path:
            if folder.name != "shims":
                yield from sorted(folder.glob("python3.*[0-9]"))


def _ask(name: str, program: Path, answers: Path) -> Toolchain | None:
    if not os.access(program, os.X_OK) or (program.parent.parent / "pyvenv.cfg").exists():
        return None
    facts = [_changed(program), *(_changed(Path.home() / file) for file in _SHIM_FILES)]
    key = repr((program, facts, [os.environ.get(variable) for variable in _SHIM_VARIABLES]))
    saved = answers / hashlib.sha256(key.encode()).hexdigest()
    with suppress(FileNotFoundError):
        real, version, changed = json.loads(saved.read_bytes())
        if changed == _changed(Path(real)):
            return Toolchain(name, Path(real), tuple(version))
    if found := _run(name, program):
        answer = [str(found.program), found.version, _changed(found.program)]
        write_atomically(saved, json.dumps(answer).encode())
    return found


def _run(name: str, program: Path) -> Toolchain | None:
    try:
        # Away from the repository, whose version files would steer a shim.
        said = subprocess.run(
            [program, *_QUESTIONS[name]],
            cwd="/",
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=30,
            check=True,
        )
        place, version = os.fsdecode(said.stdout).splitlines()[-2:]
    except (OSError, ValueError, subprocess.SubprocessError):
        return None
    real = Path(place, "bin/go" if name == "go" else "").resolve()
    found = Toolchain(name, real, parse_version(version))
    return None if found.folders and holds_home(found.prefix) else found


def _changed(path: Path) -> int | None:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return None
