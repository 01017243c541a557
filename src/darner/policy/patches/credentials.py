"""Lines that a patch adds and that look like a credential."""

import re
from collections.abc import Iterator, Sequence

from darner.policy.files.languages import language_of
from darner.policy.files.tests import ChangedPaths, is_test
from darner.policy.patches.fixture_lines import allowed_fixture_lines
from darner.records.patch import Change
from darner.records.tree import Tree, decode
from darner.redaction import shapes
from darner.redaction.names import Secrecy, secrecy
from darner.redaction.redactor import Redactor
from darner.redaction.secret import Secret, hide

# A key and its value may stand on neighbouring lines.
_CONTEXT_LINES = 2
_LEAST_CHARACTERS = 8
_ASSIGNED = re.compile(
    r"""
    (?<![\w-])(?<!\?\ )(?P<name>[\w-]++)(?=["']?\]?
    (?::\ ?[\w.\[\]]{1,40}(?:\ \|\ \w++)?(?=\ ?=)|\ string)?   # a type, or the next name
    [ \t]*+(?::=|=>|[:=])[\s(\\]*+[bru]?
    (?P<value>(?>(?:(?:"[^"\s]*+"|'[^'\s]*+'|`[^`\s]*+`)(?:\s*+\+\s*+|[ \t]*+))+)))
    """,
    re.VERBOSE,
)
# Outside code a value needs no quotes. A digit tells it from a word or a name.
_SET_BARE = re.compile(
    r"""
    (?<![\w-])(?P<name>[\w-]++)[ \t]*+[:=][ \t]*+
    (?=(?=[A-Za-z_.-]{0,64}+[0-9])(?P<value>[\w.:-]{8,64}+)[ \t]*+(?:\#|$))
    """,
    re.VERBOSE | re.MULTILINE,
)
_NOT_A_VALUE = re.compile(
    r"""
      ^[A-Za-z_]+(?:\.[A-Za-z_]+)+$ | ^[A-Z]+(?:_[A-Z]+)+$ | ^\$\w+$   # a name
    | [{<] | %[(s] | ://                                             # a template or an address
    | ^(?:required|optional|same-origin)$                            # a setting
    """,
    re.VERBOSE,
)


def credential_lines(
    changes: Sequence[Change], tree: Tree, redactor: Redactor, event_text: str
) -> list[tuple[str, int]]:
    """The path and line of each, never the value."""
    changed = ChangedPaths(change.path for change in changes)
    found = []
    for change in changes:
        if change.before is None and redactor.holds_secret(change.path):
            found.append((redactor.source(change.path), 1))
        lines = [decode(line) for line in (change.after or b"").splitlines()]
        numbers = _suspect_lines(change, lines, redactor)
        if numbers and is_test(change.path, tree, changed):
            for number, value in allowed_fixture_lines(change, event_text).items():
                if not redactor.holds_secret(lines[number - 1]):
                    lines[number - 1] = lines[number - 1].replace(value, "", 1)
            numbers = _suspect_lines(change, lines, redactor)
        found += [(change.path, number) for number in numbers]
    return found


def without_likely_credentials(text: str) -> str:
    """Hides the values that would stop a patch, some of which the redactor lets pass."""
    spans = (found.span("value") for found in _assigned(text, is_code=False))
    return hide(text, [Secret(start, end, "generic") for start, end in spans])


def named_values(text: str, redactor: Redactor) -> set[str]:
    """The literals that only a name beside them marks as secrets. `next_token` is no literal."""
    written = (found["value"] for found in _assigned(text, is_code=False))
    values = {part for value in written for part in re.split(r"""["'`][\s+]*""", value)}
    for secret in redactor.find(text):
        value, before = text[secret.start : secret.end], text[secret.start - 1 : secret.start]
        if before in ('"', "'", "`") or not re.search(r"[_.(\[]", value):
            values.add(value)
    return {
        value
        for value in values
        if len(value) >= _LEAST_CHARACTERS and not shapes.names_a_secret(value)
    }


def _suspect_lines(change: Change, lines: list[str], redactor: Redactor) -> list[int]:
    """A line that the file already had, wherever it stood, adds nothing."""
    suspects = set()
    is_code = language_of(change.path) is not None
    for hunk in change.hunks:
        start = max(hunk.new.start - _CONTEXT_LINES, 0)
        window = lines[start : hunk.new.stop + _CONTEXT_LINES] if hunk.added else []
        flagged = _flagged(window, redactor, is_code)
        suspects |= {start + n for n in flagged if start + n in hunk.new}
    old = (change.before or b"").splitlines() if suspects else []
    had = {decode(line).strip() for line in old}
    return sorted(index + 1 for index in suspects if lines[index].strip() not in had)


def _flagged(lines: list[str], redactor: Redactor, is_code: bool) -> Iterator[int]:
    """What would be hidden from a model, and any other likely value under a secret's name."""
    text = "\n".join(lines)
    hidden = redactor.source(text).split("\n")
    yield from (index for index, line in enumerate(lines) if line != hidden[index])
    index = counted = 0
    for start in sorted(found.start("value") for found in _assigned(text, is_code)):
        index += text.count("\n", counted, start)
        counted = start
        yield index


def _assigned(text: str, is_code: bool) -> Iterator[re.Match[str]]:
    for pattern in (_ASSIGNED,) if is_code else (_ASSIGNED, _SET_BARE):
        for found in pattern.finditer(text):
            if secrecy(found["name"]) is Secrecy.ALWAYS and _could_be_real(*found.groups()):
                yield found


def _could_be_real(name: str, written: str) -> bool:
    """A value that calls itself a test's may be real: only a fixture line has an allowance."""
    value = re.sub(r"""["'`][\s+]*""", "", written)
    if len(value) < _LEAST_CHARACTERS or _NOT_A_VALUE.search(value):
        return False
    # One word is a label or a kind, as in `token: "operator"`. People do choose one as a password.
    if shapes.is_plain_word(value) and not (value.islower() and "pass" in name.lower()):
        return False
    return not (shapes.is_blank(value) or shapes.is_path(value) or shapes.names_a_secret(value))
