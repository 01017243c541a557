"""Makes text from an event, an issue or a model safe to post: it shows, and does nothing.

A forge looks for mentions and references after it has rendered Markdown, and copies a
description into a squash commit as it is, so escapes alone stop neither. A zero-width space does.
"""

import re

_BREAK = "\u200b"
_LINE_END = re.compile("\r\n|[\r\x0b\x0c\x85\u2028\u2029]")
# Controls, lone surrogates, and characters that reorder text or hide it.
_HIDDEN = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff"
    "\ud800-\udfff\U000e0000-\U000e007f]"
)
# Each of these matches the empty place where a break goes.
_REFERENCE = re.compile(
    r"(?<=[#!])(?=\d)|(?<=\bGH)(?=-\d)"
    r"|(?:(?<=/issues/)|(?<=/pull/)|(?<=/pulls/)|(?<=_requests/)|(?<=/work_items/))(?=\d)",
    re.IGNORECASE,
)
_MENTION = re.compile(r"(?<=@)(?=\S)")
_ADDRESS = re.compile(r"(?<=:)(?=//)|(?<=www)(?=\.)", re.IGNORECASE)
_TRAILER = re.compile(r"(?:(?<=skip-checks)|(?<=[a-z]-by))(?=\s*:)", re.IGNORECASE)
_NO_CI = re.compile(r"(?<=NO_)(?=CI)", re.IGNORECASE)
# Every service has its own words: [skip ci], [no ci], [actions skip], [skip netlify].
_SKIP = re.compile(
    r"(?<=\[)(?!skip\])(?=[\w\s-]{0,40}(?:skip|no[\s_-]?ci)[\w\s-]{0,40}\])", re.IGNORECASE
)

_CODE_SPAN = re.compile(r"(?<!`)`([^`\n]+)`(?!`)")
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~$#]")
# A list, a rule, a heading's underline, a table's, or a quick action such as /merge.
_BLOCK_START = re.compile(r"^(\d*)([-+=:/.)])")
# `git am` would take these for the start of the patch, and `git commit` for a comment.
_GIT_MARKER = re.compile(r"^(?=---|diff -|Index: |From |#|/)", re.MULTILINE)


def markdown_text(text: str) -> str:
    """Paragraphs for a description or a comment. Only `code` in backticks keeps its formatting."""
    lines = (_markdown_line(line.strip()) for line in _defused(text).split("\n"))
    return "\n".join(lines).strip("\n")


def markdown_line(text: str) -> str:
    """As `markdown_text`, on one line, for a list item or a heading."""
    return markdown_text(_one_line(text))


def markdown_code(text: str) -> str:
    """A path or a name as inline code, whatever backticks it holds."""
    code = _defused(_one_line(text))
    ticks = _fence(code, least=1)
    return f"{ticks} {code} {ticks}" if "`" in code or not code else f"`{code}`"


def markdown_block(text: str, language: str = "") -> str:
    """A fenced block that the text can't close."""
    code = _defused(text).strip("\n")
    fence = _fence(code, least=3)
    return f"{fence}{language}\n{code}\n{fence}"


def title_text(text: str) -> str:
    """One line, for a pull request's title or a commit's subject."""
    return _unlinked(_defused(_one_line(text)))


def commit_text(text: str) -> str:
    """The body of a commit message."""
    return _GIT_MARKER.sub(" ", _unlinked(_defused(text).strip()))


def skips_ci(text: str) -> bool:
    """Whether some CI service could take this, in a commit message, as a word not to run."""
    has_trailer = re.search(r"skip-checks\s*:", text, re.IGNORECASE)
    return bool(has_trailer or _SKIP.search(text) or _NO_CI.search(text))


def _visible(text: str) -> str:
    return _HIDDEN.sub("", _LINE_END.sub("\n", text))


def _one_line(text: str) -> str:
    return " ".join(_visible(text).split())


def _defused(text: str) -> str:
    """Without what acts in a commit message. A closing keyword needs a reference to act on."""
    text = _visible(text)
    for directive in (_SKIP, _NO_CI, _TRAILER, _REFERENCE):
        text = directive.sub(_BREAK, text)
    return text


def _unlinked(text: str) -> str:
    """A forge makes links of mentions and addresses, in a commit message too."""
    return _ADDRESS.sub(_BREAK, _MENTION.sub(_BREAK, text))


def _markdown_line(line: str) -> str:
    pieces = _CODE_SPAN.split(line)
    prose = map(_unlinked, pieces[0::2])
    # A backslash would not keep a stray backtick from pairing with a span's.
    pieces[0::2] = [_MARKUP.sub(r"\\\g<0>", piece).replace("\\`", "&#x60;") for piece in prose]
    pieces[1::2] = [f"`{piece}`" for piece in pieces[1::2]]
    return _BLOCK_START.sub(r"\1\\\2", "".join(pieces))


def _fence(code: str, least: int) -> str:
    longest = max(map(len, re.findall("`+", code)), default=0)
    return "`" * max(least, longest + 1)
