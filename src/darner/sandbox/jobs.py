"""Runs a job's commands in a throwaway copy of a built environment."""

import re
from dataclasses import dataclass
from pathlib import Path

from darner.records.tree import Mode
from darner.sandbox import scripts
from darner.sandbox.cache import size_of
from darner.sandbox.engine import BUILD_CACHE, ENV, HOME, MB, OWN, Box, Engine, Mount, Tools
from darner.sandbox.files import write_folder
from darner.sandbox.finishing import in_thread
from darner.sandbox.identity import identity_mounts
from darner.sandbox.interface import FILES, WORK, CommandResult, Job, ServicesFailed
from darner.sandbox.shell import Shell, open_shell
from darner.sandbox.snapshot import changes_since_setup

# Debian's PostgreSQL wants its socket in the last one.
_SCRATCH = ("/tmp", "/dev/shm", HOME, "/run/postgresql")
_CROSS_DEVICE = re.compile(rb"[Cc]ross-device link|EXDEV")
_SERVICES_OUTPUT_CHARS = 4000


@dataclass(frozen=True)
class JobRun:
    engine: Engine
    tools: Tools
    job: Job
    built: Path
    scratch: Path

    async def run(self) -> tuple[CommandResult, ...]:
        mounts, patching = await in_thread(self._lay_out)
        if self.engine.has_overlays:
            results = await self._run_all(mounts, patching, overlay=True)
            # An overlay cannot rename a folder that came from below it.
            if not any(map(_failed_to_rename, results)):
                return results
        return await self._run_all(mounts, patching, overlay=False)

    def _lay_out(self) -> tuple[list[Mount], list[str]]:
        changes = changes_since_setup(self.built, self.job.tree, self.job.patch)
        written = [(path, *content) for path, content in changes.items() if content]
        files = [(name, content, Mode.EXECUTABLE) for name, content in self.job.files.items()]
        mounts = [
            Mount(self.built / "env", ENV),
            Mount(write_folder(self.scratch / "changes", written), scripts.CHANGES),
            Mount(write_folder(self.scratch / "files", files), FILES),
            *identity_mounts(self.scratch),
        ]
        return mounts, scripts.applying(changes)

    async def _run_all(
        self, mounts: list[Mount], patching: list[str], *, overlay: bool
    ) -> tuple[CommandResult, ...]:
        job, results = self.job, list[CommandResult]()
        variables = {**scripts.OFFLINE, **job.environment.variables, **job.variables}
        while len(results) < len(job.commands):
            box, copying = self._box(mounts, overlay=overlay)
            opening = scripts.opening(box, job.environment, variables)
            chores = scripts.chores([*copying, *patching])
            async with open_shell(self.engine, box, opening, chores) as shell:
                await self._start_services(shell)
                while shell.alive and len(results) < len(job.commands):
                    results.append(
                        await shell.run(job.commands[len(results)], job.environment.root)
                    )
        return tuple(results)

    def _box(self, mounts: list[Mount], *, overlay: bool) -> tuple[Box, list[str]]:
        """The box, and the steps that fill it. A folder holds a little more than the limit."""
        limits = self.job.limits
        room = (limits.disk_mb + 1) * MB
        scratch = dict.fromkeys(_SCRATCH, room)
        layers = (Mount(self.built / "work", WORK), Mount(self.built / "cache", BUILD_CACHE))
        if overlay:
            return Box(self.tools, limits, tuple(mounts), layers, scratch), []
        scratch |= {layer.target: room + size_of(self.built) for layer in layers}
        sources = [Mount(layer.source, OWN + layer.target) for layer in layers]
        copying = [scripts.copying(OWN + layer.target, layer.target) for layer in layers]
        return Box(self.tools, limits, (*mounts, *sources), (), scratch), copying

    async def _start_services(self, shell: Shell) -> None:
        if not self.job.services:
            return
        result = await shell.run(self.job.services, self.job.environment.root, scripts.services)
        if result.exit_code != 0:
            how = f"exited with {result.exit_code}"
            if result.limit:
                how = f"reached its {result.limit} limit"
            output = result.output[-_SERVICES_OUTPUT_CHARS:].strip()
            raise ServicesFailed(f"The services command {how}: {output}")


def _failed_to_rename(result: CommandResult) -> bool:
    said = (result.output.encode(), *result.reports.values())
    return bool(result.exit_code) and any(map(_CROSS_DEVICE.search, said))
