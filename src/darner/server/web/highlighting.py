"""Code and diffs as numbered lines in colour. Every character of the input is shown."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Literal

from markupsafe import Markup, escape
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_for_filename
from pygments.token import Comment, Keyword, Name, Number, String, is_token_subtype
from pygments.util import ClassNotFound

# Some lexers take far more than linear time, and none is needed to read a page.
_MAX_COLOURED = 20_000
_MAX_LINE = 400
_CLASSES = (
    *((Comment, "c"), (Keyword, "k"), (String, "s"), (Number, "n")),
    *((Name.Function, "f"), (Name.Class, "f"), (Name.Decorator, "f"), (Name.Builtin, "n")),
)
_HUNK = re.compile(r"@@ -(\d{1,9})(?:,\d+)? \+(\d{1,9})")
_KINDS: dict[str, Literal["added", "removed", "kept"]] = {"+": "added", "-": "removed", " ": "kept"}


@dataclass
class Line:
    kind: Literal["added", "removed", "kept", "note"]
    text: str
    old: int | None = None
    new: int | None = None


@dataclass
class DiffFile:
    path: str
    change: str = ""
    lines: list[Line] = field(default_factory=list)

    @property
    def added(self) -> int:
        return sum(line.kind == "added" for line in self.lines)

    @property
    def removed(self) -> int:
        return sum(line.kind == "removed" for line in self.lines)


def source_lines(lines: Sequence[str], path: str, first: int = 1) -> list[Line]:
    coloured = enumerate(_coloured(lines, path), first)
    return [Line("kept", text, new=number) for number, text in coloured]


@lru_cache(maxsize=32)
def diff_files(diff: str) -> list[DiffFile]:
    files, room = _read_diff(diff), _MAX_COLOURED
    for file in files:
        code = [line for line in file.lines if line.kind != "note"]
        room -= sum(len(line.text) for line in code)
        texts = _coloured([line.text for line in code], file.path if room >= 0 else "")
        for line, text in zip(code, texts, strict=True):
            line.text = text
    return files


def _read_diff(diff: str) -> list[DiffFile]:
    """As git writes it. What belongs to no file, such as a word on a withheld one, is a note."""
    files: list[DiffFile] = []
    old, new, in_hunk = 0, 0, False
    for text in diff.removesuffix("\n").split("\n"):
        if text.startswith("diff --git "):
            names, in_hunk = text.removeprefix("diff --git "), False
            files.append(DiffFile(names[len(names) // 2 + 1 :].strip('"').removeprefix("b/")))
        elif not files or text.startswith(("#", "[")):
            files.append(DiffFile("", lines=[Line("note", text)]))
        elif hunk := _HUNK.match(text):
            old, new, in_hunk = int(hunk[1]), int(hunk[2]), True
            files[-1].lines.append(Line("note", text))
        elif in_hunk and (kind := _KINDS.get(text[:1])):
            in_old, in_new = kind != "added", kind != "removed"
            line = Line(
                kind, text[1:].removesuffix("\r"), old * in_old or None, new * in_new or None
            )
            files[-1].lines.append(line)
            old, new = old + in_old, new + in_new
        elif text.startswith(("new file mode 100644", "deleted file")):
            files[-1].change = text.partition(" ")[0]
        elif in_hunk or not text.startswith(("index ", "--- ", "+++ ")):
            files[-1].lines.append(Line("note", text))
    return files


def _coloured(lines: Sequence[str], path: str) -> list[Markup]:
    text, name = "\n".join(lines), PurePosixPath(path)
    is_small = len(text) <= _MAX_COLOURED and all(len(line) <= _MAX_LINE for line in lines)
    lexer = _lexer(f"a{name.suffix}" if name.suffix else name.name) if is_small else None
    tokens = list(lexer.get_tokens_unprocessed(text + "\n")) if lexer else []
    if "".join(value for _, _, value in tokens) != text + "\n" or text.count("\n") >= len(lines):
        return [escape(line) for line in lines]
    html = []
    for _, kind, value in tokens:
        style = next((style for family, style in _CLASSES if is_token_subtype(kind, family)), None)
        parts = (f'<span class="{style}">{part}</span>' for part in str(escape(value)).split("\n"))
        html.append("\n".join(parts) if style else str(escape(value)))
    return [Markup(line) for line in "".join(html).split("\n")[: len(lines)]]


@lru_cache(maxsize=256)
def _lexer(name: str) -> Lexer | None:
    try:
        return get_lexer_for_filename(name)
    except ClassNotFound:
        return None
