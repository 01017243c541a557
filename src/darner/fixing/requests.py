"""Whether a reporter asked for something new. Nobody else's words can."""

import re

# Quotations and pasted logs are not the reporter's own. Slack writes `>` as `&gt;`.
_BORROWED = re.compile(r"```.*?(?:```|\Z)|^[ \t]*+(?:>|&gt;)[^\n]*+", re.DOTALL | re.MULTILINE)
_LEAST_WORDS = 3
_LEAST_CHARACTERS = 8


def is_own_request(quote: str | None, own_words: str) -> bool:
    """Case, spacing and punctuation aside, the quotation is an unbroken part of their words."""
    words = _words(quote or "")
    # Some scripts have no spaces to count words by.
    is_long = len(words) >= _LEAST_WORDS or (
        len("".join(words)) >= _LEAST_CHARACTERS and not "".join(words).isascii()
    )
    wanted = " ".join(words)
    return is_long and any(wanted in " ".join(_words(part)) for part in _BORROWED.split(own_words))


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())
