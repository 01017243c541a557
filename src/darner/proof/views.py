"""A verdict as the JSON that people and scripts get."""

from typing import Any

import msgspec

from darner.records.codes import Code
from darner.records.proof import Verdict

Json = dict[str, Any]


def verdict_view(verdict: Verdict | None) -> Json:
    if verdict is None:
        return {"proof": None, "repository_checks": None}
    proof, checks = verdict.proof, verdict.checks
    told = {
        **explained(proof.reason or proof.status),
        "message": proof.reason.message if proof.reason else proof.summary,
        "proven": proof.proven,
        "suspicions": [msgspec.to_builtins(s) | explained(s.code) for s in proof.suspicions],
    }
    commands = [_without_empty(msgspec.to_builtins(c), "output", "tests") for c in checks.commands]
    checks_view = msgspec.to_builtins(checks) | {
        "message": checks.message,
        "commands": commands or None,
    }
    return {
        "proof": msgspec.to_builtins(proof) | told,
        "repository_checks": _without_empty(checks_view, "reason", "commands"),
    }


def explained(code: Code) -> dict[str, str]:
    """Goes beside a code, so that whoever reads it needs no table of codes."""
    return {"message": code.message, "remedy": code.remedy}


def _without_empty(view: Json, *names: str) -> Json:
    return {name: value for name, value in view.items() if value is not None or name not in names}
