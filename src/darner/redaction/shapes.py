"""What a value's own characters say about whether it is a credential."""

import re

from darner.redaction.names import Secrecy, secrecy, words

_BLANK = re.compile(
    r"[\W_]{0,3}|[\s*.]+|none|null|nil|undefined|true|false|\[(redacted|filtered)\]?"
    r"|(bearer|basic|token)( (none|null|undefined|\[redacted\])?)?"
    r"|<[\w.]+ object at 0x\w+>|\[object \w+\]|<(class|function) [^>]*>",
    re.IGNORECASE,
)
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]{0,14}|[A-Z]{1,15}")
_PATH = re.compile(r"(~|\.{0,2})(/[\w.@ -]+)+/?|[A-Z]:\\.*|[\w./-]+\.(json|pem|key|txt)")
_OPAQUE = re.compile(r"[\w+/=.~%-]{16,}")
_TEMPLATE = re.compile(
    r"\$\{|\{\{|\{[\w.\[\]()'\"]*\}|%\(|<[\w -]+>|^\$[A-Z_]+$|^%s$|\\[dswb]|\[\^"
)
_STAND_IN = re.compile(
    "test|example|sample|dummy|fake|mock|change.?me|placeholder|your|xxx|password|secret|token",
    re.IGNORECASE,
)


def is_blank(value: str) -> bool:
    """Whether a value gives nothing away. That a password is None is often the diagnosis."""
    return bool(_BLANK.fullmatch(value))


def is_plain_word(value: str) -> bool:
    return bool(_PLAIN_WORD.fullmatch(value))


def is_path(value: str) -> bool:
    """Base64 has slashes too, but no ordinary word after its first."""
    return bool(_PATH.fullmatch(value)) and not re.match(r"/(?![A-Z]?[a-z]+(/|$))", value)


def _is_jumble(value: str) -> bool:
    """Whether it is something other than words joined as in a name."""
    parts = words(value)
    if not parts:
        return value.isdigit()
    scrambled_case = len(parts) > 3 and len(value) < 3 * len(parts)
    return scrambled_case or max(map(len, parts)) > 15 or bool(re.search(r"[\d!@#$%^&*+]", value))


def is_opaque(value: str) -> bool:
    """Whether it reads like a generated key: long, with a stretch that is no word or number."""
    if not _OPAQUE.fullmatch(value) or is_path(value):
        return False
    stretches = re.findall("[A-Za-z0-9]{8,}", value)
    return any(_is_jumble(stretch) and not stretch.isdigit() for stretch in stretches)


def is_literal_credential(value: str) -> bool:
    """For a string in code: not a label, a template, a path or a test's stand-in."""
    if len(value) < 6 or is_path(value) or re.search(r"\s|://", value):
        return False
    if re.search("[A-Za-z0-9]{20}", value) and is_opaque(value):
        return True
    return _is_jumble(value) and not (_TEMPLATE.search(value) or _STAND_IN.search(value))


def is_secret(value: str, level: Secrecy) -> bool:
    """Whether a run-time value is secret, given what its name says."""
    if level is Secrecy.ALWAYS:
        return not is_blank(value)
    return level is Secrecy.IF_OPAQUE and is_opaque(value)


def names_a_secret(value: str) -> bool:
    """Whether it is a name such as `settings.API_KEY`, which stands for a secret and isn't one."""
    return bool(re.fullmatch(r"[A-Za-z_.$-]+", value)) and secrecy(value) is Secrecy.ALWAYS
