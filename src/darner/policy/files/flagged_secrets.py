"""A secret that only its scanner recognised: any value on the finding's lines may be it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from darner.policy.files.languages import language_of
from darner.records.finding import Finding
from darner.redaction.exact import hide_values

# Bandit and ruff also call a query, a temporary folder and an address hard-coded.
_NAMES_A_SECRET = re.compile(
    r"hard.?coded(?!.(?:sql|te?mp.(?:file|dir)|bind))|secret|password|credential|api.?key",
    re.IGNORECASE,
)
_LITERAL = re.compile(r"""(["'`])((?:\\.|[^\\])*?)\1""")
_UNQUOTED = re.compile(r"""[:=][ \t]*+([^\s"'`].*?)(?:\s+#.*)?$""")
_ASSIGNED = re.compile(r"""=([^\s"'`;&=]+)""")
_IN_MARKUP = re.compile(r">[ \t]*+([^<>]*[^<>\s])[ \t]*+<")
_WORD = re.compile(r"""[^\s"'`=:,;<>()\[\]{}|&]+""")
_PLAIN_WORD = re.compile(r"[-_./$#]*+(?:[A-Z_]++|[A-Z]?[a-z_./-]*+)")
_WITHOUT_QUOTES = (None, "shell", "powershell", "gherkin")
_LEAST_CHARACTERS = 6


def is_about_a_secret(finding: Finding) -> bool:
    words = f"{finding.rule} {finding.title}"
    return finding.security_impact and bool(_NAMES_A_SECRET.search(words))


def literals_in(path: str, lines: Sequence[str]) -> set[str]:
    """In code that has no string there, the secret is a number, or is in a comment or a text."""
    found = {value for line in lines for _, value in _LITERAL.findall(line)}
    if language_of(path) in _WITHOUT_QUOTES:
        found |= {value for line in lines for value in _unquoted(line.strip())}
    elif not any(len(value) >= _LEAST_CHARACTERS for value in found):
        found |= {word for line in lines for word in _WORD.findall(line) if re.search(r"\d", word)}
    return {value for value in found if len(value) >= _LEAST_CHARACTERS}


def _unquoted(line: str) -> Iterator[str]:
    """What stands where a value does, and any word that does not read as a name."""
    placed = [*_UNQUOTED.findall(line), *_IN_MARKUP.findall(line)]
    yield from placed
    yield from _ASSIGNED.findall(line)
    words = _WORD.findall(line)
    if not (placed or _LITERAL.search(line)):
        yield from words[-1:]
    for word in words:
        if not _PLAIN_WORD.fullmatch(word):
            # As in `mysql -pVALUE`.
            yield re.sub(r"^-[A-Za-z]", "", word)


def with_code(finding: Finding, lines: Sequence[str], clip: Callable[[str], str]) -> Finding:
    """A scanner's message may repeat the secret. Lines are clipped last, which may cut it."""
    values = literals_in(finding.path, lines) if is_about_a_secret(finding) else set()
    return replace(
        finding,
        title=hide_values(finding.title, values),
        explanation=hide_values(finding.explanation, values),
        code="\n".join(clip(hide_values(line, values)) for line in lines),
    )
