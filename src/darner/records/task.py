"""What a run is asked to fix."""

from dataclasses import dataclass, field
from typing import Literal

from darner.records.build import FailedBuild
from darner.records.event import MappedError
from darner.records.patch import Patch

Kind = Literal["error", "build", "text", "finding", "report"]


@dataclass(frozen=True)
class ParentFix:
    """A merged fix that is blamed for an error, or else that failed to stop it."""

    title: str
    patch: Patch
    caused_it: bool


@dataclass(frozen=True)
class Place:
    """`path` is from the repository's root."""

    path: str
    line: int | None = None


@dataclass(frozen=True)
class Lines:
    commit: str
    path: str
    first: int
    last: int


@dataclass(frozen=True)
class Task:
    """An error has `error` if the repository holds its code. Every other task has `text`.

    - `finding`: `text` is one finding or several, and `places` says where they are.
      `secrets_at` has the lines of those that are about a secret.
    - `report`: `own_words` is what the reporter wrote, and `text` is the rest of the thread.
      Only `own_words` can ask for something new.
    - `build`: `text` says what failed, `places` where, and `build` has the rest.

    `earlier` and `feedback` ask for a revision of a patch that already exists.
    """

    kind: Kind
    error: MappedError | None = None
    text: str = ""
    earlier: Patch = field(default_factory=Patch)
    feedback: str = ""
    parent: ParentFix | None = None
    places: tuple[Place, ...] = ()
    own_words: str = ""
    build: FailedBuild | None = None
    secrets_at: tuple[Lines, ...] = ()

    @property
    def path(self) -> str | None:
        """The file most to blame, which chooses the resource."""
        if self.error:
            return self.error.culprit.path
        return self.places[0].path if self.places else None

    @property
    def all_text(self) -> str:
        """Everything that came from outside the repository, for a task with no `error`."""
        parts = self.own_words, self.text, self.build.log if self.build else ""
        return "\n\n".join(filter(None, parts))
