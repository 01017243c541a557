"""Opens the best sandbox that works on this machine."""

from pathlib import Path
from typing import Literal

from darner.records.problem import Problem
from darner.sandbox.bubblewrap import open_bubblewrap
from darner.sandbox.cache import Cache
from darner.sandbox.containers import open_containers
from darner.sandbox.engine import Engine, NotInstalled
from darner.sandbox.layered import LayeredSandbox
from darner.sandbox.network import Network

Backend = Literal["auto", "bubblewrap", "docker", "podman"]


def open_sandbox(
    cache: Path,
    *,
    backend: Backend = "auto",
    network: Network = Network(),  # noqa: B008
    needs_image: bool = False,
) -> LayeredSandbox:
    """Raises Problem when none works. Only Podman and Docker can use an environment's image."""
    try:
        store = Cache(cache.absolute() / "sandbox").create()
    except OSError as error:
        cause = f"Cannot make the cache folder {cache}: {error.strerror}."
        raise Problem(cause, "Set DARNER_CACHE to a folder that you can write to.") from None
    in_order = ["podman", "docker"] if needs_image else ["bubblewrap", "podman", "docker"]
    problems = []
    for name in in_order if backend == "auto" else [backend]:
        try:
            return LayeredSandbox(_open_engine(name, store.folder), store, network)
        except Problem as problem:
            problems.append(problem)
    if len(problems) == 1:
        raise problems[0]
    causes = " ".join(problem.cause for problem in problems)
    # Mending what is installed comes before installing something else.
    installed = [problem for problem in problems if not isinstance(problem, NotInstalled)]
    raise Problem(f"No sandbox works here. {causes}", (installed or problems)[0].remedy)


def _open_engine(name: str, folder: Path) -> Engine:
    return open_bubblewrap(folder) if name == "bubblewrap" else open_containers(name)
