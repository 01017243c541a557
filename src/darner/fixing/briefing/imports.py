"""Follows a file's imports to the repository's other files."""

import posixpath
import re
from collections.abc import Iterator

from darner.fixing.shelf import Shelf

_PYTHON_IMPORT = re.compile(
    r"^\s*(?:from\s+(\.*)([\w.]*)\s+import\s+([^\n#]*)|import\s+([\w.]+))", re.M
)
_SCRIPT_IMPORT = re.compile(r"""(?:from|require\()\s*['"](\.[^'"\n]*)['"]""")
_SCRIPT_ENDINGS = ("", ".js", ".ts", ".mjs", ".cjs", ".tsx", ".jsx", "/index.js", "/index.ts")


def imported_files(shelf: Shelf, path: str) -> list[str]:
    """The repository's own files that a file imports."""
    text, folder = "\n".join(shelf.lines(path)[:200]), posixpath.dirname(path)
    if path.endswith(".py"):
        guesses = _python_guesses(text, folder)
    else:
        stems = (posixpath.join(folder, found) for found in _SCRIPT_IMPORT.findall(text))
        guesses = (
            start + ending
            for stem in stems
            for start in (stem, stem.removesuffix(".js"))
            for ending in _SCRIPT_ENDINGS
        )
    found = dict.fromkeys(posixpath.normpath(guess) for guess in guesses)
    present = [guess for guess in found if guess != path and guess in shelf.tree.paths][:6]
    return [guess for guess in present if shelf.can_read(guess)]


def _python_guesses(text: str, folder: str) -> Iterator[str]:
    steps = folder.split("/")
    roots = ["/".join(steps[:depth]) for depth in range(len(steps), -1, -1)]
    for dots, module, names, plain in _PYTHON_IMPORT.findall(text):
        stem = (module or plain).replace(".", "/")
        for root in roots[len(dots) - 1 : len(dots)] if dots else roots:
            for leaf in ("", *re.findall(r"\w+", names)):
                yield posixpath.join(root, stem, leaf).rstrip("/") + ".py"
