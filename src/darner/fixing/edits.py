"""Lays a model's edits over a tree. An edit can name nothing outside it."""

from collections.abc import Sequence
from pathlib import PurePosixPath

import msgspec

from darner.policy.files.kinds import is_secret_file
from darner.records.patch import Patch, PatchedTree, is_inside_tree
from darner.records.tree import Mode, Tree, is_binary
from darner.redaction.secret import REDACTED

MAX_EDITS = 60
_REDACTED = REDACTED.encode()


class Edit(msgspec.Struct, frozen=True):
    """Replaces `old` with `new`. With no `old`, `new` is added at the end of the file."""

    path: str
    old: str | None = None
    new: str | None = None
    delete: bool | None = None


class _Refused(Exception):
    pass


def apply_edits(tree: Tree, patch: Patch, edits: Sequence[Edit]) -> tuple[Patch, list[str]]:
    """The patch with every edit that applies, and a complaint for each that does not."""
    complaints = [f"Only {MAX_EDITS} edits are read."] if len(edits) > MAX_EDITS else []
    for number, edit in enumerate(edits[:MAX_EDITS], 1):
        path = edit.path.removeprefix("./")
        try:
            content = _edited(PatchedTree(tree, patch), path, edit)
        except _Refused as refusal:
            complaints.append(f"Edit {number} ({path}): {refusal}.")
        else:
            others = [change for change in patch if change.path != path]
            patch = Patch.of([*others, *Patch.over(tree, {path: content})])
    return patch, complaints


def _edited(tree: Tree, path: str, edit: Edit) -> bytes | None:
    _check_path(tree, path)
    old, new = ((text or "").encode(errors="replace") for text in (edit.old, edit.new))
    if _REDACTED in old or _REDACTED in new:
        raise _Refused(f"{REDACTED} stands for hidden text, so edit around it or make a value up")
    if path not in tree.paths:
        if old or edit.delete:
            raise _Refused("the file does not exist")
        return _ended(new, b"\n")
    if edit.delete:
        return None
    content = tree.read(path)
    if is_binary(content):
        raise _Refused("the file is binary")
    # The model is shown LF, and the file keeps the ending that most of its lines have.
    ending = b"\r\n" if 2 * content.count(b"\r\n") > content.count(b"\n") else b"\n"
    old, new = (text.replace(b"\r\n", b"\n").replace(b"\n", ending) for text in (old, new))
    if not old:
        return _ended(content, ending) + _ended(new, ending)
    if (count := content.count(old)) == 1:
        return content.replace(old, new)
    if count:
        raise _Refused(f"`old` occurs {count} times, so add a neighbouring line to it")
    raise _Refused("`old` is not in the file as it stands, character for character")


def _check_path(tree: Tree, path: str) -> None:
    if not is_inside_tree(path) or not path.isprintable() or len(path.encode()) > 250:
        raise _Refused("the path must be relative to the top of the repository, and stay inside it")
    if is_secret_file(path):
        raise _Refused("files that hold secrets cannot be edited")
    if path in tree.paths:
        if tree.mode(path) is Mode.SYMLINK:
            raise _Refused("it is a link, so edit the file that it points to")
    elif any(str(folder) in tree.paths for folder in PurePosixPath(path).parents):
        raise _Refused("a folder in the path is a file or a link")
    elif any(other.startswith(f"{path}/") for other in tree.paths):
        raise _Refused("it is a folder")


def _ended(text: bytes, ending: bytes) -> bytes:
    return text + ending if text and not text.endswith(b"\n") else text
