"""Cookies that only this instance can read or write."""

import json
from dataclasses import dataclass, field
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from darner.projects.instance import Instance
from darner.records.problem import Problem


@dataclass
class Jar:
    """Reads a request's cookies, and collects the changes for its response."""

    instance: Instance
    request: Request
    _changes: dict[str, tuple[str, int]] = field(default_factory=dict)

    def get(self, name: str) -> Any:
        try:
            sealed = self.request.cookies[self._name(name)]
            purpose, until, value = json.loads(self.instance.vault.open(sealed))
        except (KeyError, ValueError, TypeError, Problem):
            return None
        return value if purpose == name and self.instance.now() < until else None

    def set(self, name: str, value: Any, seconds: float) -> None:
        sealed = self.instance.vault.seal(json.dumps([name, self.instance.now() + seconds, value]))
        self._changes[name] = sealed, int(seconds)

    def drop(self, name: str) -> None:
        self._changes[name] = "", 0

    def write_to(self, response: Response) -> None:
        for name, (value, seconds) in self._changes.items():
            response.set_cookie(
                self._name(name), value, seconds, secure=self._is_secure, httponly=True
            )

    @property
    def _is_secure(self) -> bool:
        return self.instance.url.startswith("https:")

    def _name(self, name: str) -> str:
        """Browsers share cookies between ports, so two instances on one machine name them apart."""
        own = self.instance.vault.key_for("cookie names").hex()[:6]
        return f"{'__Host-' * self._is_secure}darner_{own}_{name}"
