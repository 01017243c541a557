"""The sandbox itself: an environment is built once, and each job is a layer over it."""

import hashlib
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from darner.records.tree import Tree
from darner.sandbox.building import Build
from darner.sandbox.cache import Cache, is_finished
from darner.sandbox.engine import Engine, Tools
from darner.sandbox.files import check_path
from darner.sandbox.finishing import in_thread
from darner.sandbox.interface import (
    CommandResult,
    Environment,
    Job,
    Limits,
    NotPrepared,
    Prepared,
    SandboxError,
)
from darner.sandbox.jobs import JobRun
from darner.sandbox.network import Network
from darner.sandbox.proxy import Resolver, resolve

_LAYOUT = 1
"""Goes up when environments built earlier would no longer be right."""


@dataclass(frozen=True)
class LayeredSandbox:
    engine: Engine
    cache: Cache
    network: Network = field(default_factory=Network)
    resolver: Resolver = resolve

    @property
    def name(self) -> str:
        return self.engine.name

    async def prepare(self, tree: Tree, environment: Environment, limits: Limits) -> Prepared:
        with _as_sandbox_error():
            tools, key = await self._identify(tree, environment)
            async with self.cache.environment(key) as built:
                if is_finished(built):
                    return Prepared(key, cached=True)
                async with self.cache.scratch() as scratch:
                    build = Build(self.engine, tools, environment, limits, built, scratch)
                    results = await build.run(tree, self.network, self.resolver)
            await in_thread(self.cache.tidy)
            return Prepared(key, cached=False, results=results)

    async def run(self, job: Job) -> tuple[CommandResult, ...]:
        with _as_sandbox_error():
            tools, key = await self._identify(job.tree, job.environment)
            async with self.cache.environment(key) as built, self.cache.scratch() as scratch:
                if not is_finished(built):
                    raise NotPrepared("The job's environment has not been prepared.")
                return await JobRun(self.engine, tools, job, built, scratch).run()

    async def _identify(self, tree: Tree, environment: Environment) -> tuple[Tools, str]:
        if environment.root not in ("", "."):
            check_path(environment.root.removesuffix("/"))
        tools = await self.engine.tools(environment)
        return tools, await in_thread(_key, tree, environment, tools)


def _key(tree: Tree, environment: Environment, tools: Tools) -> str:
    variables = dict(sorted(environment.variables.items()))
    facts = (_LAYOUT, tools.id, replace(environment, tag=None, variables=variables))
    key = hashlib.sha256(repr(facts).encode())
    if environment.inputs is None:
        key.update(tree.id.encode())
    for path, content in tree.read_many(p for p in environment.inputs or () if p in tree.paths):
        key.update(repr((path, tree.mode(path), len(content))).encode() + content)
    return key.hexdigest()[:32]


@contextmanager
def _as_sandbox_error() -> Iterator[None]:
    try:
        yield
    except (OSError, subprocess.SubprocessError) as error:
        raise SandboxError(f"The sandbox could not use its files: {error}") from error
