"""The least that darner's App needs. With no `workflows`, GitHub refuses any change to one."""

from collections.abc import Mapping

NEEDED = {
    "metadata": "read",
    "contents": "write",
    "pull_requests": "write",
    "issues": "write",
    "checks": "read",
    "actions": "read",
    "statuses": "read",
    "deployments": "read",
    # An organization's. Without it, those who have access through a team may go unlisted.
    "members": "read",
}
_LEVELS = {"read": 1, "write": 2, "admin": 3}


def narrowed(granted: Mapping[str, str]) -> dict[str, str]:
    """What to ask a token for. Asking for more than was granted would get no token at all."""
    return {
        name: min(level, granted[name], key=_rank)
        for name, level in NEEDED.items()
        if name in granted
    }


def lacking(granted: Mapping[str, str], *, in_organization: bool) -> dict[str, str]:
    return {
        name: level
        for name, level in NEEDED.items()
        if _rank(granted.get(name, "")) < _rank(level) and (in_organization or name != "members")
    }


def _rank(level: str) -> int:
    return _LEVELS.get(level, 0)
