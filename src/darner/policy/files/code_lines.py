"""A file's lines of code, each read alone, without comments or layout."""

import re
from dataclasses import dataclass
from functools import cache

from darner.policy.files.languages import language_of
from darner.records.tree import decode

_HASH_COMMENT = r"(?<!\S)#.*"
_SLASH_COMMENT = r"(?<![^\s;,(){}])//.*|/\*.*?(?:\*/|$)"
_HEREDOC = r"<<[<~-]?[\"'`]?[A-Z_]|<<[~-][\"'`]?\w"
_QUOTED = r"""\\.|"(?>(?:\\.|[^"\\])*)"?|'(?>(?:\\.|[^'\\])*)'?"""
# A one-line comment, and what opens a string that can run over lines.
_SYNTAX = {
    "python": (r"#.*", "\"\"\"|'''"),
    "javascript": (_SLASH_COMMENT, "`"),
    "go": (_SLASH_COMMENT, "`"),
    "ruby": (_HASH_COMMENT, _HEREDOC + r"|%[qQ][({\[]"),
    "php": (rf"{_SLASH_COMMENT}|(?<!\S)#(?!\[).*", _HEREDOC),
    **dict.fromkeys(("crystal", "shell", "perl"), (_HASH_COMMENT, _HEREDOC)),
    **dict.fromkeys(
        ("elixir", "gherkin", "julia", "nim", "powershell", "r"), (_HASH_COMMENT, '"""')
    ),
    "elm": (r"--.*", '"""'),
    **dict.fromkeys(("haskell", "lua"), (r"--.*", r"\[\[")),
}
_C_SYNTAX = (_SLASH_COMMENT, '"""|@\\$?"|\\br#+"|\\bR"')


@dataclass(frozen=True, slots=True)
class CodeLine:
    """`code` has no comment, and no space outside quotes. `bare` has no quoted text either."""

    number: int
    text: str
    code: str
    bare: str
    opens_long_string: bool


@cache
def _tokens(language: str | None) -> re.Pattern[str]:
    comment, long_string = _SYNTAX.get(language or "", _C_SYNTAX)
    return re.compile(
        rf"(?P<comment>{comment})|(?P<long>{long_string})|(?P<quoted>{_QUOTED})|\s+|\w+|."
    )


def code_lines(path: str, content: bytes | None) -> list[CodeLine]:
    """Blank lines and one-line comments are left out."""
    tokens = _tokens(language_of(path))
    texts = map(decode, (content or b"").splitlines())
    lines = (_read(tokens, number, text) for number, text in enumerate(texts, 1))
    return [line for line in lines if line.code]


def _read(tokens: re.Pattern[str], number: int, text: str) -> CodeLine:
    code, bare, opens_long_string = [], [], False
    for token in tokens.finditer(text):
        kind, piece = token.lastgroup, token[0]
        runs_on = piece.startswith("/*") and not piece.endswith("*/")
        if kind == "comment" and not runs_on:
            continue
        opens_long_string |= kind == "long"
        code.append(piece.strip())
        bare.append('""' if kind == "quoted" else piece)
    return CodeLine(number, text.strip(), "".join(code), "".join(bare).strip(), opens_long_string)
