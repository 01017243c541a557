"""pip's arguments, on a command line or in a requirements file."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from packaging.utils import canonicalize_name

from darner.proof.commands.folder import Folder
from darner.proof.commands.shell import words

_NAME = re.compile(r"\s*([A-Za-z0-9][\w.-]*)")
_COMMENT = re.compile(r"(?:^|\s)#.*")
_JOINED = re.compile(r"(-[rce])(.+)|(--[a-z-]+)=(.*)")
_CONSTRAINT_OPTIONS = ("-c", "--constraint")
_FILE_OPTIONS = ("-r", "--requirement", *_CONSTRAINT_OPTIONS)
_OPTIONS_WITH_VALUE = (
    *("-i", "--index-url", "--extra-index-url", "--trusted-host", "--prefix", "--target"),
    *("--group", "--extra", "--only-binary", "--no-binary", "--python", "--hash"),
)


def package_names(requirements: Iterable[str]) -> set[str]:
    return {canonicalize_name(found[1]) for line in requirements if (found := _NAME.match(line))}


@dataclass
class Requirements:
    """Files and folders are paths in the tree. `copied` are installed without `-e`."""

    names: set[str] = field(default_factory=set)
    files: set[str] = field(default_factory=set)
    editable: set[str] = field(default_factory=set)
    copied: set[str] = field(default_factory=set)


def read_requirements(folder: Folder, arguments: Sequence[str]) -> Requirements:
    """What `pip install ARGUMENTS` asks for when run in a folder, through every included file."""
    found = Requirements()
    seen: set[tuple[str, str]] = set()
    waiting = [(folder, list(arguments), "")]
    while waiting:
        beside, line, included_by = waiting.pop()
        for option, value in _options(line):
            if option in _FILE_OPTIONS:
                if (option, beside.path(value)) not in seen:
                    seen.add((option, beside.path(value)))
                    found.files.add(beside.path(value))
                    inner = beside.enter(posixpath.dirname(value))
                    waiting += [(inner, words, option) for words in _lines(beside, value)]
            elif "://" not in value and (value.startswith((".", "file:")) or "/" in value):
                # pip finds included files beside the includer, but folders from where it runs.
                path = folder.path(value.removeprefix("file:").partition("[")[0])
                (found.editable if option in ("-e", "--editable") else found.copied).add(path)
            elif included_by not in _CONSTRAINT_OPTIONS:  # A constraint installs nothing.
                found.names |= package_names([value])
    return found


def _lines(folder: Folder, name: str) -> list[list[str]]:
    text = "" if name.endswith(".toml") else folder.text(name).replace("\\\n", " ")
    lines = filter(None, (_COMMENT.sub("", line).strip() for line in text.splitlines()))
    return [words(line) if line.startswith("-") else line.split()[:1] for line in lines]


def _options(arguments: Sequence[str]) -> Iterable[tuple[str, str]]:
    """Pairs of option and value, with "" as the option of a plain requirement."""
    rest = iter(arguments)
    for word in rest:
        joined = _JOINED.fullmatch(word)
        option, value = (joined[1] or joined[3], joined[2] or joined[4]) if joined else (word, "")
        if option in (*_FILE_OPTIONS, "-e", "--editable", "-f", "--find-links"):
            yield option, value or next(rest, "")
        elif option in _OPTIONS_WITH_VALUE and not joined:
            next(rest, "")
        elif not word.startswith("-"):
            yield "", word
