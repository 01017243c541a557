"""Which runner a job goes to."""

import hashlib
from collections.abc import Sequence

from darner.projects.runners import Runner


def choose_runner(
    known: Sequence[Runner], scope: str, *, last: str | None = None, needs_image: bool = False
) -> Runner | None:
    """The one that the run used `last`, since it holds the environment.

    Otherwise each repository has an order of its own among the runners, so that its next run
    finds its files too. It takes the first that has a free slot, or else the least busy.
    """
    if needs_image and any(runner.runs_images for runner in known):
        known = [runner for runner in known if runner.runs_images]

    def rank(runner: Runner) -> tuple[bool, float, bytes]:
        load = runner.jobs / (runner.slots or 1)
        liking = hashlib.sha256(f"{scope} {runner.id}".encode()).digest()
        return runner.id != last, load if load >= 1 else 0, liking

    return min((runner for runner in known if runner.status == "online"), key=rank, default=None)
