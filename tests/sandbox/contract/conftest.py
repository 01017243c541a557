"""Every test here runs on each back end. SANDBOX_BACKENDS chooses others, such as `docker`."""

import os
from contextlib import ExitStack
from dataclasses import dataclass, replace

import pytest

from darner.runners.machine import open_machine
from darner.sandbox.choice import open_sandbox
from darner.sandbox.interface import Environment
from tests.kit.instances import opened
from tests.kit.runners import InThread, add_runner, remote, server_for
from tests.kit.sandboxes import local_image, podman_service

BACKENDS = os.environ.get("SANDBOX_BACKENDS", "bubblewrap bubblewrap-copying podman runner").split()


@dataclass
class ThroughRunner:
    """A worker's sandbox. `cache` and `resolver` are those of the runner at the other end."""

    remote: object
    machine: object
    cache: object
    resolver: object
    name = "runners"

    def _reach(self):
        far_end = replace(self.machine.sandbox, cache=self.cache, resolver=self.resolver)
        self.machine.sandbox = far_end
        return self.remote

    async def prepare(self, *arguments):
        return await self._reach().prepare(*arguments)

    async def run(self, job):
        return await self._reach().run(job)


@pytest.fixture(scope="package", params=BACKENDS)
def backend(request):
    with ExitStack() as stack:
        if request.param == "docker":
            patch = stack.enter_context(pytest.MonkeyPatch.context())
            patch.setenv("DOCKER_HOST", stack.enter_context(podman_service()))
        yield request.param


@pytest.fixture(scope="package")
def sandbox(backend, cache, tmp_path_factory):
    if backend == "runner":
        folder = tmp_path_factory.mktemp("runner")
        machine = replace(open_machine(cache, "bubblewrap"), trees=folder / "trees")
        with (
            opened(folder / "home", cache) as instance,
            server_for(instance) as url,
            InThread(url, add_runner(instance)["token"], machine),
        ):
            own = machine.sandbox
            yield ThroughRunner(remote(instance), machine, own.cache, own.resolver)
        return
    found = open_sandbox(cache, backend=backend.removesuffix("-copying"))
    if backend.endswith("-copying"):
        older = found.engine.options - {"--tmp-overlay"}
        found = replace(found, engine=replace(found.engine, options=older))
    yield found


@pytest.fixture
def plain(backend, cache):
    """An environment with no set-up, which stays in the cache."""
    return Environment(image=local_image(cache) if backend in ("podman", "docker") else None)


@pytest.fixture
def cold(sandbox, tmp_path):
    """The sandbox with an empty cache."""
    return replace(sandbox, cache=replace(sandbox.cache, folder=tmp_path / "cache"))
