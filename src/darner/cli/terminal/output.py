"""Writing to a terminal or a pipe, so that outside text stays text."""

import json
import re
import sys
from typing import Any

Json = dict[str, Any]

# C0 and C1 controls but tab and newline, the marks that reorder text, and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Shows control characters as escapes, such as `\\x1b`."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def say(text: str) -> None:
    print(printable(text))


def warn(text: str) -> None:
    """One line on stderr."""
    print("darner:", printable(" ".join(text.splitlines())), file=sys.stderr)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2), flush=True)
