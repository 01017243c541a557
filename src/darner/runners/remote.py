"""The sandbox that a worker uses when runners do the work."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from darner.projects.instance import Instance
from darner.projects.runners import Runner, runners_of
from darner.records.log_subject import logged_run
from darner.records.refusals import Unavailable
from darner.records.tree import Tree
from darner.runners import messages
from darner.runners.calls import RunnerGone, call
from darner.runners.listings import Listing
from darner.runners.placement import choose_runner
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
from darner.sandbox.network import Network

T = TypeVar("T")

# A job that ends this many runners may be the cause.
_MAX_LOSSES = 3


class _Declined(Exception):
    pass


class _UnknownTree(SandboxError):
    pass


@dataclass(frozen=True)
class _SetUp:
    tree: Tree
    environment: Environment
    limits: Limits
    id: str
    runners: set[str]


class RemoteSandbox:
    """`give_up` makes the error for when no runner can go on with the work as it stands.

    It is told whether a runner was lost in the middle of a job.
    """

    name = "runners"

    def __init__(
        self, instance: Instance, network: Network, give_up: Callable[[bool], Exception]
    ) -> None:
        self._instance, self._network, self._give_up = instance, network, give_up
        self._last: str | None = None
        self._set_ups: list[_SetUp] = []
        self._listing: Listing | None = None
        self._sending = asyncio.Lock()

    async def prepare(self, tree: Tree, environment: Environment, limits: Limits) -> Prepared:
        async def on(runner: str) -> Prepared:
            prepared = await self._prepare_on(runner, tree, environment, limits)
            if prepared.ok:
                self._set_ups.append(_SetUp(tree, environment, limits, prepared.id, {runner}))
            return prepared

        return await self._somewhere(environment, on)

    async def run(self, job: Job) -> tuple[CommandResult, ...]:
        return await self._somewhere(job.environment, lambda runner: self._run_on(runner, job))

    async def _somewhere(self, environment: Environment, work: Callable[[str], Awaitable[T]]) -> T:
        losses, stopping = 0, set[str]()
        while losses < _MAX_LOSSES:
            known = [runner for runner in await self._runners() if runner.id not in stopping]
            needs_image = bool(environment.image)
            chosen = choose_runner(
                known, environment.scope, last=self._last, needs_image=needs_image
            )
            if chosen is None:
                raise self._give_up(losses > 0)
            self._last = chosen.id
            try:
                return await work(chosen.id)
            except RunnerGone:
                losses += 1
            except _Declined:
                stopping.add(chosen.id)
        raise SandboxError(f"A runner was lost {_MAX_LOSSES} times while it ran the job.")

    async def _runners(self) -> list[Runner]:
        def read() -> list[Runner]:
            with self._instance.database.read() as connection:
                return runners_of(connection, self._instance.now())

        while True:
            try:
                return await in_thread(read)
            except Unavailable:
                await asyncio.sleep(1)

    async def _prepare_on(
        self, runner: str, tree: Tree, environment: Environment, limits: Limits
    ) -> Prepared:
        request = messages.Prepare(_name(tree, environment), self._network, environment, limits)
        return (await self._ask_about(tree, runner, request, messages.SetUp)).prepared

    async def _run_on(self, runner: str, job: Job) -> tuple[CommandResult, ...]:
        request = messages.Run(**{**vars(job), "tree": _name(job.tree, job.environment)})
        if set_up := self._set_up_for(job):
            await self._repeat(set_up, runner)
        try:
            ran = await self._ask_about(job.tree, runner, request, messages.Ran)
        except NotPrepared:
            if set_up is None:
                raise
            # Its cache was emptied.
            set_up.runners.discard(runner)
            await self._repeat(set_up, runner)
            ran = await self._ask_about(job.tree, runner, request, messages.Ran)
        if len(ran.results) != len(job.commands):
            raise SandboxError("The runner did not give one result for each command.")
        return ran.results

    def _set_up_for(self, job: Job) -> _SetUp | None:
        fitting = [one for one in reversed(self._set_ups) if one.environment == job.environment]
        return max(fitting, key=lambda one: one.tree.id == job.tree.id, default=None)

    async def _repeat(self, set_up: _SetUp, runner: str) -> None:
        if runner not in set_up.runners:
            again = await self._prepare_on(runner, set_up.tree, set_up.environment, set_up.limits)
            # With other toolchains, a job's results would say nothing beside the baseline's.
            if not again.ok or again.id != set_up.id:
                raise self._give_up(True)
            set_up.runners.add(runner)

    async def _ask_about(
        self, tree: Tree, runner: str, request: messages.Prepare | messages.Run, kind: type[T]
    ) -> T:
        try:
            return await self._ask(runner, request, kind)
        except _UnknownTree:
            async with self._sending:
                await self._send(tree, request.tree, runner)
            return await self._ask(runner, request, kind)

    async def _send(self, tree: Tree, name: str, runner: str) -> None:
        """One bundle at a time, so the database never holds more of the tree than that."""
        if self._listing is None or self._listing.tree.id != tree.id:
            self._listing = await in_thread(Listing, tree)
        offer, sent = messages.Offer(name, list(self._listing.pages)), list[str]()
        while lacking := (await self._ask(runner, offer, messages.Lacks)).digests:
            if lacking == sent:
                raise SandboxError("The runner does not keep the files that it is sent.")
            bundles, sent = self._listing.bundles(lacking), lacking
            while bundle := await in_thread(partial(next, bundles, b"")):
                await self._ask(runner, messages.Keep(bundle), messages.Lacks)

    async def _ask(self, runner: str, request: messages.Request, kind: type[T]) -> T:
        request = replace(request, run_id=logged_run.get())
        packed = await call(self._instance, runner, await in_thread(messages.pack, request))
        reply = await in_thread(messages.read_reply, packed)
        if isinstance(reply, kind):
            return reply
        match reply:
            case messages.Failed():
                raise reply.error()
            case messages.NotDone("declined"):
                raise _Declined
            case messages.NotDone("unknown_tree"):
                raise _UnknownTree("The runner does not have the job's tree.")
        raise SandboxError("The runner's answer does not fit what it was asked.")


def _name(tree: Tree, environment: Environment) -> str:
    """No repository's tree can stand for another's, even if their ids collide."""
    return hashlib.sha256(f"{environment.scope} {tree.id}".encode()).hexdigest()
