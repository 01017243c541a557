"""Chooses the changes that are worth a reading: those that people wrote and that ship."""

import re
from collections.abc import Sequence

from darner.fixing.shelf import Shelf
from darner.policy.files.kinds import LOCK_FILES, is_documentation, is_secret_file, is_vendored
from darner.policy.files.languages import language_of
from darner.policy.files.paths import PathSet
from darner.policy.files.tests import is_test, is_test_support
from darner.policy.patches.moves import follow_moves
from darner.records.patch import Change, Patch
from darner.records.tree import Mode, Tree

MAX_FILES = 200

_GENERATED = PathSet(
    "*.min.* *.map *.bundle.js *.generated.* *_generated.* *.gen.* *_pb2.py *_pb2.pyi "
    "*_pb2_grpc.py *.pb.* *_pb.js *_pb.ts *.g.dart *.designer.cs",
    folders="dist generated __generated__ .next .nuxt",
)
_DATA = PathSet(
    "*.csv *.tsv *.jsonl *.ndjson *.geojson *.ipynb *.po *.pot *.svg *.png *.jpg *.jpeg *.gif "
    "*.webp *.avif *.ico *.woff *.woff2 *.ttf *.otf *.pdf *.mp3 *.mp4 *.zip *.gz"
)
_GENERATORS_MARK = re.compile(r"@generated\b|\bDO NOT EDIT\b|(?i:\bauto-?generated (?:by|from)\b)")
_MARKED_WITHIN_LINES = 5


def changes_to_read(base: Shelf, head: Shelf, paths: Sequence[str]) -> tuple[list[Change], bool]:
    """Code first, with secrets hidden, and whether some were left unread. A move is one edit."""
    wanted = [path for path in paths if _ships(path, head.tree)]
    wanted.sort(key=lambda path: (language_of(path) is None, path))
    # Deleted files have a share of their own, or a large move would crowd out its other half.
    kept = [path for path in wanted if path in head.tree.paths]
    deleted = [path for path in wanted if path not in head.tree.paths]
    files = [
        Change(path, _content(base, path), _content(head, path))
        for path in (*kept[:MAX_FILES], *deleted[:MAX_FILES])
    ]
    unread = len(kept) > MAX_FILES or any(
        change.after is None and _is_code_file(change.path, head.tree) for change in files
    )
    changes = [
        change
        for change in follow_moves(Patch.of(files))
        if (change.after or b"").strip() and not _is_marked_generated(change) and change.hunks
    ]
    return sorted(changes, key=lambda change: language_of(change.path) is None), unread


def _ships(path: str, tree: Tree) -> bool:
    is_made = path in LOCK_FILES or path in _GENERATED or is_vendored(path)
    is_inert = path in _DATA or is_documentation(path) or is_secret_file(path)
    return not (is_made or is_inert or is_test(path, tree) or is_test_support(path, tree))


def _is_code_file(path: str, tree: Tree) -> bool:
    return bool(language_of(path)) and path in tree.paths and tree.mode(path) is not Mode.SYMLINK


def _content(shelf: Shelf, path: str) -> bytes | None:
    if not shelf.can_read(path):
        return None
    return "".join(f"{line}\n" for line in shelf.lines(path)).encode(errors="replace")


def _is_marked_generated(change: Change) -> bool:
    """A mark that the change itself adds to an older file does not excuse it."""
    top = (change.before or change.after or b"").split(b"\n", _MARKED_WITHIN_LINES)[:-1]
    return bool(_GENERATORS_MARK.search(b"\n".join(top).decode(errors="replace")))
