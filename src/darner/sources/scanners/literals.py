"""Hides a secret that only its scanner recognised, and that the scanner's message may repeat."""

import re
from dataclasses import replace

from darner.records.finding import Finding
from darner.redaction.secret import REDACTED

_NAMES_A_SECRET = re.compile(r"hard.?coded|secret|password|credential|api.?key", re.IGNORECASE)
_LITERAL = re.compile(r"""(["'`])(.*?)\1""")
_LEAST_CHARACTERS = 6


def without_literals(finding: Finding) -> Finding:
    """Of a finding about a secret, any string in its code may be that secret."""
    if not (finding.security_impact and _NAMES_A_SECRET.search(f"{finding.rule} {finding.title}")):
        return finding
    literals = {one for _, one in _LITERAL.findall(finding.code) if len(one) >= _LEAST_CHARACTERS}

    def hide(text: str) -> str:
        for one in sorted(literals, key=lambda one: (-len(one), one)):
            text = text.replace(one, REDACTED)
        return text

    title, explanation, code = map(hide, (finding.title, finding.explanation, finding.code))
    return replace(finding, title=title, explanation=explanation, code=code)
