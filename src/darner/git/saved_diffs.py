"""Undoes what editors, shells and mail programs do to a diff, so that git can apply it."""

import codecs
import os
import re
from collections.abc import Callable

from darner.records.patch import is_inside_tree
from darner.records.problem import Problem

REMAKE = "Make it with `git diff` against HEAD, from the top of the repository."

_FIRST_HEADER = re.compile(rb"^(?:diff --git|\+\+\+) .*", re.MULTILINE)
_NAMES = re.compile(rb"^--- ([^\t\n]+).*\n\+\+\+ ([^\t\n]+).*\n(?=@@ -)", re.MULTILINE)
_HUNK = re.compile(rb"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")
_ENCODED_MAIL = re.compile(rb"^Content-Transfer-Encoding: (?:quoted-printable|base64)", re.I | re.M)
_NO_FILE = b"/dev/null"
# git would pass over these lines, and the patch would seem to change less than it does.
_INCOMPLETE = {
    rb"^Binary files .* differ$": (
        "The patch leaves out a binary file's content.",
        "Make it with `git diff --binary`.",
    ),
    rb"^Only in [^:\n]*: ": (
        "The patch leaves out an added or deleted file.",
        "Make it with `diff -ruN` or `git diff`.",
    ),
    rb"^\x1b\[[0-9;]*m(?:diff|---) ": (
        "The patch holds terminal colours.",
        "Make it with `git diff --no-color`.",
    ),
}


def as_written(saved: bytes) -> bytes:
    """The diff as its program wrote it. Raises Problem when it can't be a whole, inside one."""
    if saved.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        saved = saved.decode("utf-16", errors="replace").encode()
    diff = saved.removeprefix(codecs.BOM_UTF8)
    if _ENCODED_MAIL.search(re.split(rb"\n\r?\n|\n@@ ", diff, maxsplit=1)[0]):
        diff = _mail_body(diff)
    # When the header lines end in CRLF, every line ending was changed.
    if (header := _FIRST_HEADER.search(diff)) and header[0].endswith(b"\r"):
        diff = diff.replace(b"\r\n", b"\n")
    for pattern, (cause, remedy) in _INCOMPLETE.items():
        if re.search(pattern, diff, re.MULTILINE):
            raise Problem(cause, remedy)
    for old, new in _NAMES.findall(diff):
        _refuse_outside(_unquoted(old if new == _NO_FILE else new))
    # An editor may drop the last newline, or trim blank lines of context from the end.
    return diff + b"\n" * 4


def prefix_depth(diff: bytes) -> int:
    """1 when paths start with a folder such as `a/` that is not the repository's, else 0."""
    names = [(_unquoted(old), _unquoted(new)) for old, new in _NAMES.findall(diff)]
    if header := re.search(rb"^diff --git (.*)", diff, re.MULTILINE):
        half = len(header[1]) // 2
        if header[1][:half] == header[1][half + 1 :]:
            return 0
    for old, new in names:
        if _NO_FILE not in (old, new):
            is_relative = b"/" in old and b"/" in new and not old.startswith(b"/")
            differ = old.partition(b"/")[0] != new.partition(b"/")[0]
            return int(new.startswith(b"./") or (is_relative and differ))
    prefixed = (name.startswith((b"a/", b"b/", b"./")) for pair in names for name in pair)
    return int(bool(header) or any(prefixed))


def lacks_context(diff: bytes) -> bool:
    """Whether it was made with `-U0`. Unless told so, git puts such additions at the file's end."""
    return not any(line.startswith(b" ") for line, path in _lines(diff) if path is not None)


def with_endings(diff: bytes, uses_crlf: Callable[[str], bool]) -> bytes:
    """The diff with each hunk's lines ending as those of its file do."""
    rows = _lines(diff)
    fitted = []
    for (line, path), (following, _) in zip(rows, [*rows[1:], (b"", None)], strict=True):
        if path is not None:
            ends = not following.startswith(b"\\")
            line = (line.rstrip(b"\r") or b" ") + (b"\r" if ends and uses_crlf(path) else b"")
        fitted.append(line)
    return b"\n".join(fitted)


def _lines(diff: bytes) -> list[tuple[bytes, str | None]]:
    """Each line, with the path of the file that it belongs to when it is part of a hunk."""
    depth = prefix_depth(diff)
    rows: list[tuple[bytes, str | None]] = []
    path, old, new = "", 0, 0
    for line in diff.split(b"\n"):
        in_hunk = (old > 0 or new > 0) and not line.startswith(b"\\")
        rows.append((line, path if in_hunk else None))
        if in_hunk:
            old -= not line.startswith(b"+")
            new -= not line.startswith(b"-")
        elif hunk := _HUNK.match(line):
            old, new = (int(count or 1) for count in hunk.groups())
        elif line.startswith((b"--- ", b"+++ ")):
            name = _unquoted(line[4:].partition(b"\t")[0])
            if name != _NO_FILE:
                path = os.fsdecode(name.split(b"/", depth)[-1])
    return rows


def _unquoted(name: bytes) -> bytes:
    """git quotes a name with unusual characters as C would."""
    if name.startswith(b'"'):
        return name.strip(b'"').decode("unicode_escape", "replace").encode("latin-1", "replace")
    return name


def _refuse_outside(name: bytes) -> None:
    path = os.fsdecode(name)
    if not is_inside_tree(path.removeprefix("./")):
        raise outside_tree(path)


def outside_tree(path: str) -> Problem:
    return Problem(f"The patch reaches outside the tree or into .git, at {path!r}.", REMAKE)


def _mail_body(mail: bytes) -> bytes:
    from email import message_from_bytes

    body = message_from_bytes(mail).get_payload(decode=True)
    return body if isinstance(body, bytes) else mail
