"""Lines that a patch adds and that look like a credential."""

import re
from collections.abc import Iterator, Sequence

from darner.policy.fixture_lines import allowed_fixture_lines
from darner.policy.tests import is_test
from darner.records.patch import Change
from darner.records.tree import Tree, decode
from darner.redaction import shapes
from darner.redaction.names import Secrecy, secrecy
from darner.redaction.redactor import Redactor

# A key and its value may stand on neighbouring lines.
_CONTEXT_LINES = 2
_ASSIGNED = re.compile(
    r"""(?<![\w-])(?P<name>[\w-]++)["']?\]?[ \t]*+(?::=|=>|[:=])[\s(\\]*+
    (?=(?P<strings>(?:(?:"[^"\s]*+"|'[^'\s]*+'|`[^`\s]*+`)(?:\s*+\+\s*+|[ \t]*+))++))""",
    re.VERBOSE,
)
_SAYS_IT_IS_MADE_UP = re.compile(
    r"test|example|sample|dummy|fake|mock|placeholder|change.?me|your|xxx|invalid|wrong|redacted",
    re.IGNORECASE,
)
# A name, a template or an address.
_NOT_A_VALUE = re.compile(r"^[A-Za-z_.]+$|^\$\w+$|[{<]|%[(s]|://")


def credential_lines(
    changes: Sequence[Change], tree: Tree, redactor: Redactor, event_text: str
) -> list[tuple[str, int]]:
    """The path and line of each, never the value."""
    changed = [change.path for change in changes]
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


def _suspect_lines(change: Change, lines: list[str], redactor: Redactor) -> list[int]:
    """A line that the file already had, wherever it stood, adds nothing."""
    suspects = set()
    for hunk in change.hunks:
        start = max(hunk.new.start - _CONTEXT_LINES, 0)
        window = lines[start : hunk.new.stop + _CONTEXT_LINES] if hunk.added else []
        suspects |= {start + n for n in _flagged(window, redactor) if start + n in hunk.new}
    old = (change.before or b"").splitlines() if suspects else []
    had = {decode(line).strip() for line in old}
    return sorted(index + 1 for index in suspects if lines[index].strip() not in had)


def _flagged(lines: list[str], redactor: Redactor) -> Iterator[int]:
    """What would be hidden from a model, and any other likely value under a secret's name."""
    text = "\n".join(lines)
    hidden = redactor.source(text).split("\n")
    yield from (index for index, line in enumerate(lines) if line != hidden[index])
    index = counted = 0
    for found in _ASSIGNED.finditer(text):
        if secrecy(found["name"]) is Secrecy.ALWAYS and _could_be_real(found["strings"]):
            index += text.count("\n", counted, found.end())
            counted = found.end()
            yield index


def _could_be_real(strings: str) -> bool:
    value = re.sub(r"""["'`][\s+]*""", "", strings)
    if len(value) < 8 or _NOT_A_VALUE.search(value) or _SAYS_IT_IS_MADE_UP.search(value):
        return False
    return not (shapes.is_blank(value) or shapes.is_path(value) or shapes.names_a_secret(value))
