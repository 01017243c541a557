"""The repository that fixes go to."""

from dataclasses import dataclass

from darner.forges.interface import (
    Forge,
    PermissionMissing,
)
from darner.git import mirror
from darner.git.repository import Repository
from darner.redaction.redactor import Redactor


@dataclass(frozen=True)
class Destination:
    """The redactor knows the project's secrets."""

    forge: Forge
    mirror: mirror.Mirror
    redactor: Redactor

    def fetch(self) -> Repository:
        return self.mirror.fetch(self.forge.remote())

    def push(self, commit: str, branch: str, expected: str | None) -> None:
        try:
            self.mirror.push(self.forge.remote(), commit, branch, expected)
        except mirror.NoAccess as refusal:
            # The same credential has just fetched.
            raise PermissionMissing(refusal.cause, "Let darner write to the repository.") from None
