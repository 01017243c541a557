"""Finds secrets in providers' formats, with kingfisher's rules. Scanning uses no network."""

import re
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from darner.redaction.secret import Secret

if TYPE_CHECKING:
    from kingfisher_sdk import Finding, Scanner

_SHORTEST = 12

# kingfisher reports an AWS key id only beside its secret, and a private key only when whole.
_OWN_FORMATS = (
    # A pattern that starts with a letter is tried only where the text has it.
    re.compile(r"A[KS]IA(?<![A-Z0-9]....)[A-Z2-7]{16}(?<!EXAMPLE)(?![A-Z0-9])"),
    re.compile(
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----"
        r"(?:(?>(?:\s|\\[rn])*)[A-Za-z0-9+/=]{16,})+"
    ),
    # It does not know GitHub's newer installation tokens, which hold an App's id and a JWT.
    re.compile(r"ghs_[0-9]{1,20}_eyJ[A-Za-z0-9_.-]{20,}(?<!\.)"),
    # darner's own tokens and sign-in codes.
    re.compile(r"darner_(?:link_)?[0-9a-f]{48}"),
)
_OWN_CLUES = ("darner_", "AKIA", "ASIA", "-----BEGIN ", "ghs_")
_SECRET_PART = re.compile("-(secret|secret-access-key|security-token|passphrase)$")
_KEY_MATERIAL = re.compile("[A-Za-z0-9+/]{32}")
# Many rules want a space or a quote after a key, and would miss one in `f(KEY)` or `?k=KEY&`.
_ESCAPES = (
    (re.compile(rb"\\[nrt]"), b"  "),
    (re.compile(rb"%[0-9A-F]{2}"), b"   "),
    (re.compile(rb"\.(?!\w)"), b" "),
    (re.compile(rb":(?!\w)"), b" "),
)
_COLOUR = re.compile(rb"\x1b\[[\d;]*m")
_MARKS = b",()<>[]{}&?!|*#@\\"
_MARKS_TO_SPACES = bytes.maketrans(_MARKS, b" " * len(_MARKS))

_loading = threading.Lock()
_scanner: "Scanner | None" = None


def load_scanner(cache: Path | None) -> "Scanner":
    """One for the process. Compiling the rules takes seconds, during which other threads run."""
    global _scanner
    with _loading:
        if _scanner is None:
            from kingfisher_sdk import Rules, Scanner

            _scanner = Scanner(Rules(cache_dir=cache / "secret-rules" if cache else None))
        return _scanner


def find_formats(text: str, cache: Path | None) -> Iterator[Secret]:
    if len(text) < _SHORTEST:
        return
    for rule in _OWN_FORMATS:
        yield from (Secret(*found.span(), "format") for found in rule.finditer(text))
    for content in _contents(text):
        findings = load_scanner(cache).scan(content)
        reported = any(finding.visible for finding in findings)
        for finding in (finding for finding in findings if _counts(finding, reported)):
            start, end = finding.location["start_offset"], finding.location["end_offset"]
            yield Secret(start, start + len(content[start:end].rstrip(b".")), "format")


def may_hold_format(text: str, cache: Path | None) -> bool:
    """True for any part of a finding too, whether or not it counts."""
    if any(clue in text for clue in _OWN_CLUES):
        return True
    return len(text) >= _SHORTEST and any(map(load_scanner(cache).scan, _contents(text)))


def _contents(text: str) -> set[bytes]:
    """The text as it is, and with spaces for its punctuation."""
    # One byte to a character makes kingfisher's offsets ours. NULs would make it guess UTF-16.
    plain = text.encode("ascii", errors="replace").replace(b"\0", b" ")
    spaced = _COLOUR.sub(lambda found: b" " * len(found[0]), plain)
    for escape, spaces in _ESCAPES:
        spaced = escape.sub(spaces, spaced)
    return {plain, spaced.translate(_MARKS_TO_SPACES)}


def _counts(finding: "Finding", reported: bool) -> bool:
    if finding.rule_id.endswith(".private-key"):
        # Code that handles keys has both markers, with no key between them.
        return bool(_KEY_MATERIAL.search(finding.secret))
    if finding.rule_id.endswith(".generic-credential-uri"):
        # It matches any test's `user:pass@host`; the generic rules deal with URLs.
        return False
    # A rule in two parts reports only one, and for AWS the other is the secret key itself.
    return finding.visible or (reported and bool(_SECRET_PART.search(finding.rule_id)))
