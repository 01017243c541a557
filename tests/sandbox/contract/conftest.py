"""Every test here runs on each back end. SANDBOX_BACKENDS chooses others, such as `docker`."""

import os
from contextlib import ExitStack
from dataclasses import replace

import pytest

from darner.sandbox.choice import open_sandbox
from darner.sandbox.interface import Environment
from tests.kit.sandboxes import local_image, podman_service

BACKENDS = os.environ.get("SANDBOX_BACKENDS", "bubblewrap bubblewrap-copying podman").split()


@pytest.fixture(scope="package", params=BACKENDS)
def backend(request):
    with ExitStack() as stack:
        if request.param == "docker":
            patch = stack.enter_context(pytest.MonkeyPatch.context())
            patch.setenv("DOCKER_HOST", stack.enter_context(podman_service()))
        yield request.param


@pytest.fixture(scope="package")
def sandbox(backend, cache):
    opened = open_sandbox(cache, backend=backend.removesuffix("-copying"))
    if backend.endswith("-copying"):
        older = opened.engine.options - {"--tmp-overlay"}
        return replace(opened, engine=replace(opened.engine, options=older))
    return opened


@pytest.fixture
def plain(backend, cache):
    """An environment with no set-up, which stays in the cache."""
    return Environment(image=None if "bubblewrap" in backend else local_image(cache))


@pytest.fixture
def cold(sandbox, tmp_path):
    """The sandbox with an empty cache."""
    return replace(sandbox, cache=replace(sandbox.cache, folder=tmp_path / "cache"))
