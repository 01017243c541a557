"""From where a scanner saw a file to its path in the repository."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import Any
from unicodedata import normalize
from urllib.parse import unquote

from darner.errors.formats.values import Record
from darner.sources.scanners.sarif.documents import dig, words

_MOST_BASES = 8
_MOST_FOLDERS = 30
_MAX_PATH = 1000
_FILE_URI = re.compile(r"^file:(?://[^/]*(?<!:)(?=/)|//)?", re.IGNORECASE)
_DRIVE = re.compile(r"^/?([A-Za-z]):/")
_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z][\w+.-]*:[/\\]")
_INSTALLED = re.compile(r"/(?:site-packages|dist-packages|node_modules|vendor|pkg/mod)/")


def path_of(run: Record, location: Any) -> str:
    """Absolute, or from the folder that was scanned. A base with no address is that folder."""
    if not words(location, "uri"):
        location = dig(run, "artifacts", dig(location, "index"), "location")
    if not (uri := words(location, "uri", most=_MAX_PATH)):
        return ""
    for _ in range(_MOST_BASES):
        location = dig(run, "originalUriBaseIds", dig(location, "uriBaseId"))
        if _ABSOLUTE.match(uri) or not location:
            break
        if base := words(location, "uri", most=_MAX_PATH):
            uri = f"{base.removesuffix('/')}/{uri}"
    return plain_path(unquote(_FILE_URI.sub("", uri[:_MAX_PATH])))


def plain_path(path: str) -> str:
    """Windows' `C:\\app` is `/c:/app`."""
    slashed = _DRIVE.sub(lambda found: f"/{found[1].lower()}:/", path.replace("\\", "/"))
    return posixpath.normpath(re.sub("^/+", "/", slashed))


def in_repository(
    seen: Iterable[str], paths: Collection[str], root: str = "", checkout: str | None = None
) -> dict[str, str]:
    """Those of one run's paths that the repository has, each with its path there.

    The scanner ran in the repository's folder `root`. `checkout` is where the top may have been.
    """
    seen = set(seen)
    absolute = {one for one in seen if one.startswith("/")}
    found = {one: _under(root, one) for one in seen - absolute}
    top = plain_path(checkout).rstrip("/") + "/" if checkout else None
    if top and (inside := [one for one in absolute if one.startswith(top)]):
        found |= {one: one.removeprefix(top) for one in inside}
    elif top := _scanned_folder(absolute, paths, root):
        found |= {one: _under(root, one[len(top) :]) for one in absolute if one.startswith(top)}
    # A scanner on macOS may see accents decomposed, where git has them composed.
    spelled = (
        (one, form) for one, path in found.items() for form in (normalize("NFC", path), path)
    )
    return {one: path for one, path in spelled if path in paths}


def _under(root: str, path: str) -> str:
    return posixpath.normpath(f"{root}/{path}") if root else path


def _scanned_folder(absolute: Collection[str], paths: Collection[str], root: str) -> str | None:
    """One folder for the whole run, so that a library's `utils.py` is not taken for ours."""
    votes = Counter(folder for one in absolute for folder in _folders(one, paths, root))
    return max(votes, key=lambda folder: (votes[folder], -len(folder), folder), default=None)


def _folders(seen: str, paths: Collection[str], root: str) -> Iterator[str]:
    """Each folder from which the repository has this file."""
    end = len(seen)
    for _ in range(min(seen.count("/"), _MOST_FOLDERS)):
        end = seen.rindex("/", 0, end)
        folder, rest = seen[: end + 1], seen[end + 1 :]
        if (f"{root}/{rest}" if root else rest) in paths and not _INSTALLED.search(folder):
            yield folder
