"""A build that failed, and what its proof must show."""

from dataclasses import dataclass


@dataclass(frozen=True)
class BuildError:
    """A log's first error. Unless it is `by_compiler` it is a stack trace, of any program."""

    title: str
    path: str | None = None
    line: int | None = None
    by_compiler: bool = True

    @property
    def is_in_code(self) -> bool:
        return self.by_compiler and self.path is not None

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}" if self.line else self.path
        return f"{place}: {self.title}" if place else self.title


@dataclass(frozen=True, order=True)
class Rename:
    old: str
    new: str


@dataclass(frozen=True)
class FailedBuild:
    """`log` is the part around the first error. The command never comes from it.

    `changes` describes the commits since `last_good`, or with none known the last commit, and
    `changed` are the files that they touch, and `renames` those of theirs that `error` speaks of.
    """

    log: str
    error: BuildError | None = None
    commit: str | None = None
    last_good: str | None = None
    changes: str = ""
    changed: tuple[str, ...] = ()
    renames: tuple[Rename, ...] = ()


@dataclass(frozen=True)
class BuildGoal:
    """The failure that a fix must end. `home` is a path in its resource.

    `command` is the one that darner saw fail.
    """

    home: str
    error: BuildError | None = None
    command: str | None = None
    renames: tuple[Rename, ...] = ()
