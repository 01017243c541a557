"""Runs set-up, and leaves an environment that jobs can trust to be whole."""

import os
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from shlex import quote

from darner.records.tree import Mode, Tree
from darner.sandbox import bridge, scripts
from darner.sandbox.cache import finish
from darner.sandbox.engine import BUILD_CACHE, ENV, HOME, MB, Box, Engine, Mount, Tools
from darner.sandbox.files import hand_over, reclaim, write_folder
from darner.sandbox.finishing import in_thread
from darner.sandbox.identity import identity_mounts
from darner.sandbox.indexes import IndexSettings, read_index_settings
from darner.sandbox.interface import WORK, CommandResult, Environment, Limits, ToolMissing
from darner.sandbox.network import Network
from darner.sandbox.proxy import Proxy, Resolver
from darner.sandbox.shell import Shell, open_shell
from darner.sandbox.snapshot import check_out

_KEPT = {"work": WORK, "env": ENV, "cache": BUILD_CACHE}


@dataclass(frozen=True)
class Build:
    """What set-up leaves goes in `built`; its home and /tmp are in `scratch`."""

    engine: Engine
    tools: Tools
    environment: Environment
    limits: Limits
    built: Path
    scratch: Path

    async def run(
        self, tree: Tree, network: Network, resolver: Resolver
    ) -> tuple[CommandResult, ...]:
        settings = await in_thread(read_index_settings, os.environ)
        mounts = [*await in_thread(self._lay_out, tree, settings), *settings.mounts]
        allowance = sum((await in_thread(self._sizes)).values()) + self.limits.disk_mb * MB
        proxy = Proxy(network, settings.indexes, settings.upstreams, resolver)
        online = network.enabled and bool(self.environment.setup)
        variables = {
            **settings.variables,
            **(bridge.VARIABLES if online else {}),
            **self.environment.variables,
        }
        async with AsyncExitStack() as stack:
            if online:
                socket = await stack.enter_async_context(proxy.listening())
                mounts.append(Mount(socket, bridge.SOCKET))
            in_memory = {"/dev/shm": (self.limits.disk_mb + 1) * MB}
            box = Box(self.tools, self.limits, tuple(mounts), scratch=in_memory)
            opening = scripts.opening(box, self.environment, variables)
            shell = await stack.enter_async_context(
                open_shell(self.engine, box, opening, ":", settings.credentials.hide)
            )
            await self._provide_runtimes(shell)
            if online and await shell.chore(bridge.START):
                proxy.notes.append(bridge.MISSING)
            results = await self._run_commands(shell)
        if results and results[-1].exit_code != 0:
            return _with_notes(results, proxy.notes)
        if await in_thread(self._keep, settings, allowance):
            return results
        return (*results[:-1], replace(results[-1], exit_code=None, limit="disk"))

    def _lay_out(self, tree: Tree, settings: IndexSettings) -> list[Mount]:
        check_out(tree, self.built, self.environment.tag)
        write_folder(self.built / "env")
        write_folder(self.built / "env/bin")
        # npx fails when npm's prefix has no `lib`.
        write_folder(self.built / "env/lib")
        write_folder(self.built / "cache")
        files = [(name, os.fsencode(text), Mode.FILE) for name, text in settings.files.items()]
        writable = [
            *(Mount(self.built / name, target, writable=True) for name, target in _KEPT.items()),
            Mount(write_folder(self.scratch / "home", files), HOME, writable=True),
            Mount(write_folder(self.scratch / "tmp"), "/tmp", writable=True),
        ]
        (self.scratch / "home/.netrc").chmod(0o600)
        hand_over(*(mount.source for mount in writable))
        return [*writable, *identity_mounts(self.scratch)]

    async def _provide_runtimes(self, shell: Shell) -> None:
        for runtime in self.environment.runtimes:
            check = f"command -v {runtime.name}"
            if runtime.name == "python":
                # pip takes seconds to install, and only set-up has a network to use it with.
                bare = "" if self.environment.setup else "--without-pip "
                check = f"{quote(self.tools.python)} -Im venv {bare}{scripts.VENV}"
            if failure := await shell.chore(check):
                place = f"The image {self.tools.image}" if self.tools.image else "The sandbox"
                raise ToolMissing(f"{place} has no working {runtime.name} ({failure}).")

    async def _run_commands(self, shell: Shell) -> tuple[CommandResult, ...]:
        results = []
        for command in self.environment.setup:
            results.append(await shell.run(command, self.environment.root))
            if results[-1].exit_code != 0:
                break
        return tuple(results)

    def _sizes(self) -> dict[Path, int]:
        return {path: size for name in _KEPT for path, size in reclaim(self.built / name)}

    def _keep(self, settings: IndexSettings, allowance: int) -> bool:
        """False for files that only seem small on disk: a copy of a sparse one would not be."""
        sizes = self._sizes()
        if self.environment.setup and sum(sizes.values()) > allowance:
            return False
        settings.credentials.erase_from(path for path, size in sizes.items() if size)
        finish(self.built, sum(sizes.values()))
        return True


def _with_notes(
    results: tuple[CommandResult, ...], notes: Sequence[str]
) -> tuple[CommandResult, ...]:
    return (*results[:-1], replace(results[-1], output="\n".join([results[-1].output, *notes])))
