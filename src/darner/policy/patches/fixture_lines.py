"""The one way that a test may add something shaped like a credential: as one more fixture."""

import re
from dataclasses import dataclass
from itertools import groupby

from darner.policy.files.languages import SCRIPT_EXTENSIONS
from darner.policy.files.paths import extension_of
from darner.records.patch import Change
from darner.records.tree import decode

_FIXTURE = r"""
    [ \t]*+ (?:export[ \t]++)? (?:(?:const|let|var)[ \t]++)?
    (?P<key_quote>["']?) (?P<key>[A-Za-z_$][\w$-]*+) (?P=key_quote) [ \t]*+ [:=] [ \t]*+
    (?P<quote>["']) (?P<value>[A-Za-z0-9_.:-]{8,64}) (?P=quote) [ \t]*+
    (?P<end>[,;]?) [ \t]*+ (?:COMMENT[^\r\x85\u2028\u2029]*)?
"""
_CLOSES_OR_SETS = r"""[)\]}]|(["']?)[A-Za-z_$][\w$.-]*+\1[ \t]*+(?::|=(?![=~]))"""
# A file's comment mark, and the words that start a declaration or a return in it.
_SYNTAX = {
    "py": ("#", "def|async def|class|return|import|from"),
    "rb": ("#", "def|class|module|end|return"),
    "go": ("//", "func|var|const|type|return"),
    **dict.fromkeys(
        SCRIPT_EXTENSIONS,
        ("//", "const|let|var|export|import|function|async function|class|interface|type|return"),
    ),
}
_RUN = re.compile(r"[A-Za-z0-9]+")
_LONG_NUMBER = re.compile(r"[0-9]{4,}")


@dataclass(frozen=True)
class _Fixture:
    key: str
    value: str


def allowed_fixture_lines(change: Change, event_text: str) -> dict[int, str]:
    """A test's lines that give a key it already had a value of the same shape, with the value."""
    known: dict[tuple[str, object], set[int]] = {}
    for old in _fixtures(change.path, change.before).values():
        known.setdefault((old.key, _shape(old.value)), set()).add(len(old.value))
    return {
        number: new.value
        for number, new in _fixtures(change.path, change.after).items()
        if any(_similar(len(new.value), n) for n in known.get((new.key, _shape(new.value)), ()))
        and not looks_random(new.value)
        and not _comes_from(new.value, event_text)
    }


def looks_random(value: str) -> bool:
    """Whether it holds a long run that no person would type as a word or a counter."""
    for run in _RUN.findall(value):
        kinds = [kind for kind, _ in groupby(map(_kind, run))]
        if len(run) >= 20 or re.search(r"[0-9]{9}", run):
            return True
        # A word in camelCase changes kind about every third character at most.
        if len(run) >= 12 and len(kinds) >= (4 if "9" in kinds else len(run) // 2):
            return True
    return False


def _fixtures(path: str, content: bytes | None) -> dict[int, _Fixture]:
    if (syntax := _SYNTAX.get(extension_of(path))) is None:
        return {}
    comment, keywords = syntax
    fixture = re.compile(_FIXTURE.replace("COMMENT", re.escape(comment)), re.VERBOSE | re.ASCII)
    follower = re.compile(rf"{_CLOSES_OR_SETS}|(?:{keywords})\b")
    found = {}
    # Read upwards: without a `;`, the next line of code could join more to the value.
    ends_here = True
    for number, line in reversed(list(enumerate(_lines(content), 1))):
        if (parts := fixture.fullmatch(line)) and (parts["end"] == ";" or ends_here):
            found[number] = _Fixture(parts["key"], parts["value"])
        code = line.strip(" \t")
        if re.search("[\u2028\u2029]", code):
            ends_here = False
        elif code and not code.startswith(comment):
            ends_here = bool(follower.match(code))
    return found


def _lines(content: bytes | None) -> list[str]:
    """A carriage return stays in its line, which it disqualifies, unless all lines end in CRLF."""
    content = content or b""
    ending = b"\r\n" if content.count(b"\r\n") == content.count(b"\n") else b"\n"
    return [decode(line.removesuffix(ending)) for line in content.splitlines(keepends=True)]


def _kind(char: str) -> str:
    if char.isalpha():
        return "A" if char.isupper() else "a"
    return "9" if char.isdigit() else char


def _shape(value: str) -> tuple[str, str]:
    """The leading word, then the kinds of character and the separators, in order."""
    word = "".join(next(groupby(value, str.isalpha))[1]) if value[0].isalpha() else ""
    kinds = (kind if kind in "Aa9" else "".join(run) for kind, run in groupby(value, _kind))
    return word, "".join(kinds)


def _similar(length: int, other: int) -> bool:
    return abs(length - other) <= max(4, other // 4)


def _comes_from(value: str, event_text: str) -> bool:
    """Whether the event holds the whole value, an id in it, or a number of four digits or more."""
    ids = [run for run in _RUN.findall(value) if len(run) >= 6 and not run.isalpha()]
    event = event_text.lower()
    return any(part.lower() in event for part in (value, *ids, *_LONG_NUMBER.findall(value)))
