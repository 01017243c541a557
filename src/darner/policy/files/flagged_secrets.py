"""A secret that only its scanner recognised: any string on the finding's lines may be it."""

import re
from collections.abc import Callable, Sequence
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
_LEAST_CHARACTERS = 6


def is_about_a_secret(finding: Finding) -> bool:
    words = f"{finding.rule} {finding.title}"
    return finding.security_impact and bool(_NAMES_A_SECRET.search(words))


def literals_in(path: str, lines: Sequence[str]) -> set[str]:
    """Outside code a value needs no quotes."""
    found = {value for line in lines for _, value in _LITERAL.findall(line)}
    if language_of(path) is None:
        found |= {value for line in lines for value in _UNQUOTED.findall(line.rstrip())}
    return {value for value in found if len(value) >= _LEAST_CHARACTERS}


def with_code(finding: Finding, lines: Sequence[str], clip: Callable[[str], str]) -> Finding:
    """A scanner's message may repeat the secret. Lines are clipped last, which may cut it."""
    values = literals_in(finding.path, lines) if is_about_a_secret(finding) else set()
    return replace(
        finding,
        title=hide_values(finding.title, values),
        explanation=hide_values(finding.explanation, values),
        code="\n".join(clip(hide_values(line, values)) for line in lines),
    )
