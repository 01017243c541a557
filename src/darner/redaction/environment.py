"""The secrets in darner's own environment."""

from collections.abc import Mapping

from darner.redaction import shapes
from darner.redaction.exact import MIN_LENGTH, url_passwords
from darner.redaction.names import Secrecy, secrecy

_MODEL_KEY = "DARNER_MODEL_KEY"


def secret_values(environ: Mapping[str, str]) -> list[str]:
    """Values under secret names, and passwords in URLs."""
    found = []
    for name, value in environ.items():
        level = Secrecy.ALWAYS if name == _MODEL_KEY else secrecy(name)
        found += url_passwords(value) or ([value] if shapes.is_secret(value, level) else [])
    return [value for value in dict.fromkeys(found) if _is_distinctive(value)]


def _is_distinctive(value: str) -> bool:
    """Hiding `postgres` or `/run/secrets/key` wherever it stands would garble code and output."""
    ordinary = shapes.is_plain_word(value) or shapes.is_path(value)
    return len(value) >= MIN_LENGTH and not ordinary
