"""The version of Python, Node or Go that a project asks for."""

import re

from darner.proof.commands.folder import Folder, string
from darner.proof.commands.python_project import PythonProject

# A patch release is never worth refusing a machine for, so pins are cut to a release line.
_PINS = {
    "python": (
        (".python-version", r"^(?:cpython[-@])?(\d+\.\d+)"),
        (".tool-versions", r"^python +(\d+\.\d+)"),
        ("runtime.txt", r"^python-(\d+\.\d+)"),
        ("Pipfile", r"^python_(?:full_)?version *= *['\"](\d+\.\d+)"),
    ),
    "node": (
        (".nvmrc", r"^v?(\d+)"),
        (".node-version", r"^v?(\d+)"),
        (".tool-versions", r"^node(?:js)? +(\d+)"),
    ),
    "go": (),
}


def wanted_version(runtime: str, root: Folder) -> str | None:
    """The nearest pin in a version file, or else the nearest range in a manifest."""
    for folder in root.upwards():
        for name, pattern in _PINS[runtime]:
            if pinned := re.search(pattern, folder.text(name).strip(), re.M):
                return pinned[1]
    ranges = (_range(runtime, folder) for folder in root.upwards())
    return next(filter(None, ranges), None)


def _range(runtime: str, folder: Folder) -> str:
    if runtime == "node":
        return string(folder.json("package.json"), "engines", "node").strip()
    if runtime == "go":
        least = re.search(r"^go (\d+\.\d+)", folder.text("go.mod"), re.M)
        return f">={least[1]}" if least else ""
    project = PythonProject(folder)
    return (
        string(project.pyproject, "project", "requires-python")
        or _from_poetry(string(project.tool("poetry"), "dependencies", "python"))
        or string(project.setup_cfg, "options", "python_requires")
        or string(project.setup_py, "python_requires")
    ).strip()


def _from_poetry(wish: str) -> str:
    if found := re.fullmatch(r"([~^]?)(\d+)\.(\d+)(?:\.[\d*]+)?", wish.strip()):
        sign, major, minor = found.groups()
        return f">={major}.{minor},<{int(major) + 1}" if sign == "^" else f"{major}.{minor}"
    return wish if re.fullmatch(r"[<>=!][<>=!\d.*, ]+", wish) else ""
