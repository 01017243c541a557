"""What a runner does with a request: its sandboxes, and the trees that it has been sent."""

import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from darner.records.problem import Problem
from darner.runners import messages
from darner.runners.listings import pieces_in
from darner.runners.shelves import open_shelf, remove_old_shelves
from darner.sandbox.choice import Backend, open_sandbox
from darner.sandbox.finishing import in_thread
from darner.sandbox.interface import Environment, Job, SandboxError
from darner.sandbox.layered import LayeredSandbox


@dataclass
class Machine:
    """`for_images` is the sandbox for an environment that names one, or why there is none."""

    sandbox: LayeredSandbox
    for_images: LayeredSandbox | Problem
    trees: Path

    @property
    def runs_images(self) -> bool:
        return isinstance(self.for_images, LayeredSandbox) and self.for_images.name != "bubblewrap"

    async def perform(self, request: messages.Request) -> messages.Reply:
        shelf = open_shelf(self.trees, time.time())
        if isinstance(request, messages.Keep):
            await in_thread(lambda: shelf.keep(pieces_in(request.bundle)))
            return messages.Lacks()
        if isinstance(request, messages.Offer):
            return messages.Lacks(await in_thread(shelf.take_offer, request.tree, request.pages))
        sandbox = self._sandbox_for(request.environment)
        if (tree := await in_thread(shelf.tree, request.tree)) is None:
            return messages.NotDone("unknown_tree")
        if isinstance(request, messages.Run):
            fields: dict[str, Any] = {**asdict(request), "tree": tree}
            del fields["run_id"]
            return messages.Ran(await sandbox.run(Job(**fields)))
        sandbox = replace(sandbox, network=request.network)
        return messages.SetUp(await sandbox.prepare(tree, request.environment, request.limits))

    def tidy(self) -> None:
        remove_old_shelves(self.trees, time.time())

    def _sandbox_for(self, environment: Environment) -> LayeredSandbox:
        chosen = self.for_images if environment.image else self.sandbox
        if isinstance(chosen, Problem):
            raise SandboxError(f"The runner cannot run an image. {chosen}")
        return chosen


def open_machine(cache: Path, backend: Backend) -> Machine:
    """Raises Problem when no sandbox works."""
    sandbox = open_sandbox(cache, backend=backend)
    for_images: LayeredSandbox | Problem = sandbox
    if backend == "auto" and sandbox.name == "bubblewrap":
        try:
            for_images = open_sandbox(cache, needs_image=True)
        except Problem as problem:
            for_images = problem
    return Machine(sandbox, for_images, cache / "trees")
