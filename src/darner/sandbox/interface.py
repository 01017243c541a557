"""What every sandbox takes and returns. No host path crosses this interface."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, Protocol

from darner.records.defaults import COMMAND_MEMORY_MB, COMMAND_SECONDS
from darner.records.patch import Patch
from darner.records.tree import Tree

WORK = "/work"
"""Where the tree is, during set-up and in every job."""

FILES = "/darner"
"""Where a job's own files are, read-only."""

REPORTS_VARIABLE = "DARNER_REPORTS"
"""Names an empty folder, new for each command. Files left there come back as `reports`."""

Limit = Literal["time", "memory", "processes", "disk", "output"]


@dataclass(frozen=True)
class Limits:
    """For one command."""

    seconds: float = COMMAND_SECONDS
    memory_mb: int = COMMAND_MEMORY_MB
    processes: int = 1024
    disk_mb: int = 4096
    output_mb: int = 64


@dataclass(frozen=True)
class Runtime:
    """`version` is the repository's wish: a prefix such as `3.12`, or a range such as `>=3.10`."""

    name: Literal["python", "node", "go"]
    version: str | None = None


@dataclass(frozen=True)
class Environment:
    """How to install what a resource's commands need.

    What set-up leaves is reused while this value, the toolchains and the content of `inputs`
    stay the same. None for `inputs` means the whole tree. Set-up sees the tree as a git
    repository of one commit, tagged `tag`, since builds ask git for their version.
    `scope` names the repository, so that two with equal inputs never share what set-up left.
    """

    root: str = ""
    setup: tuple[str, ...] = ()
    runtimes: tuple[Runtime, ...] = ()
    inputs: tuple[str, ...] | None = None
    variables: Mapping[str, str] = field(default_factory=dict)
    tag: str | None = field(default=None, compare=False)
    image: str | None = None
    scope: str = ""


@dataclass(frozen=True)
class CommandResult:
    """`output` is stdout and stderr together. `exit_code` is None when a limit ended it."""

    command: str
    exit_code: int | None
    output: str
    seconds: float
    limit: Limit | None = None
    reports: Mapping[str, bytes] = field(default_factory=dict)


@dataclass(frozen=True)
class Prepared:
    """`id` changes whenever the environment does. `results` stop at the first failure."""

    id: str
    cached: bool
    results: tuple[CommandResult, ...] = ()

    @property
    def ok(self) -> bool:
        return all(result.exit_code == 0 for result in self.results)


@dataclass(frozen=True)
class Job:
    """Shell commands run in turn, failed or not, in one throwaway copy with no network.

    The copy is the tree, then what set-up left in it, then the patch. `services` runs first,
    and what it starts lives until the job ends. `variables` win over the environment's.
    A limit ends the copy along with the command; the commands after it get a new one.
    """

    tree: Tree
    environment: Environment
    commands: tuple[str, ...]
    patch: Patch = field(default_factory=Patch)
    services: str | None = None
    files: Mapping[str, bytes] = field(default_factory=dict)
    variables: Mapping[str, str] = field(default_factory=dict)
    limits: Limits = Limits()


class SandboxError(Exception):
    """The sandbox could not do its part, as opposed to a command that failed in it."""


class ToolMissing(SandboxError):
    """A runtime or image that the environment needs is not there."""


class NotPrepared(SandboxError):
    """A job's environment was never prepared, or is no longer kept."""


class ServicesFailed(SandboxError):
    """A job's `services` command failed; the message ends with its output."""


class Sandbox(Protocol):
    """Calls may overlap. A cancelled call has ended its processes by the time it returns."""

    @property
    def name(self) -> str: ...

    async def prepare(self, tree: Tree, environment: Environment, limits: Limits) -> Prepared:
        """Run set-up on the tree, with access to package indexes, unless it is cached."""

    async def run(self, job: Job) -> tuple[CommandResult, ...]:
        """One result for each command. The job's environment must have been prepared."""
