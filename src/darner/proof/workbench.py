"""Runs one resource's commands in the sandbox."""

import asyncio
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from darner.proof.check import Check
from darner.proof.runners.instruments import Watch, instrument
from darner.proof.runners.observation import Observation
from darner.proof.runners.reading import observe
from darner.records.concurrency import together
from darner.records.patch import Patch, PatchedTree
from darner.records.problem import Problem
from darner.records.proof import Script
from darner.records.resource import Resource
from darner.records.tree import Tree
from darner.sandbox.interface import CommandResult, Environment, Job, Limits, Sandbox

SCRIPT_STEM = "darner_proof"
_INTERPRETERS = {".py": "python", ".js": "node", ".cjs": "node", ".mjs": "node", ".sh": "sh"}


def script_file(script: Script) -> str:
    """The script's name in the resource's root, where it imports the code as a caller would."""
    suffix = PurePosixPath(script.name).suffix.lower()
    if suffix not in _INTERPRETERS:
        raise Problem(
            f"darner cannot tell how to run {script.name}.",
            f"End its name in one of {', '.join(_INTERPRETERS)}.",
        )
    return SCRIPT_STEM + suffix


@dataclass(frozen=True)
class Workbench:
    sandbox: Sandbox
    tree: Tree
    resource: Resource
    environment: Environment
    limits: Limits
    slots: asyncio.Semaphore

    def within(self, seconds: float) -> "Workbench":
        limits = replace(self.limits, seconds=min(seconds, self.limits.seconds))
        return replace(self, limits=limits)

    def with_script(self, patch: Patch, script: Script) -> Patch:
        path = str(PurePosixPath(self.resource.root, script_file(script)))
        return Patch.of([*patch, *Patch.over(self.tree, {path: script.content})])

    async def everything(self, patch: Patch) -> list[Check]:
        """The whole test suite, then the linters."""
        tests, lint = await together(self.tests(patch), self.lint(patch))
        return [*tests, *lint]

    async def tests(
        self, patch: Patch, only: Sequence[str] = (), watch: Watch | None = None
    ) -> list[Check]:
        return await self._watched(self.resource.test, patch, only, watch)

    async def script(self, patch: Patch, script: Script, watch: Watch | None = None) -> list[Check]:
        name = script_file(script)
        command = shlex.join([_INTERPRETERS[PurePosixPath(name).suffix], name])
        return await self._watched([command], self.with_script(patch, script), (), watch)

    async def _watched(
        self, commands: Sequence[str], patch: Patch, only: Sequence[str], watch: Watch | None
    ) -> list[Check]:
        root, variables = self.resource.root, self.environment.variables
        fitted = instrument(commands, variables=variables, root=root, only=only, watch=watch)
        job = replace(
            self._job(fitted.commands, patch),
            services=self.resource.services,
            files=fitted.files,
            variables=fitted.variables,
        )
        patched = PatchedTree(self.tree, patch)
        return [
            self._check(command, result, observe(result, root=root, tree=patched))
            for command, result in zip(commands, await self._run(job), strict=True)
        ]

    async def lint(self, patch: Patch) -> list[Check]:
        return await self._by_exit_status(self.resource.lint, patch)

    async def build(self, patch: Patch) -> list[Check]:
        return await self._by_exit_status(self.resource.build, patch)

    async def _by_exit_status(self, commands: Sequence[str], patch: Patch) -> list[Check]:
        checks = []
        for result in await self._run(self._job(commands, patch)):
            seen = Observation(None, (), (), False, result.output, True)
            checks.append(replace(self._check(result.command, result, seen), is_lint=True))
        return checks

    def _job(self, commands: Sequence[str], patch: Patch) -> Job:
        return Job(self.tree, self.environment, tuple(commands), patch, limits=self.limits)

    async def _run(self, job: Job) -> tuple[CommandResult, ...]:
        if not job.commands:
            return ()
        async with self.slots:
            return await self.sandbox.run(job)

    def _check(self, command: str, result: CommandResult, seen: Observation) -> Check:
        root = self.resource.root
        return Check(command, root, result.exit_code, result.limit, result.seconds, seen)
