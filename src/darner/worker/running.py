"""The worker's life: its heartbeat, the engine, and a thread for each job on the schedule."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress

from darner.projects.instance import Instance
from darner.records.refusals import Unavailable
from darner.records.times import HOUR
from darner.worker.engine import running_engine
from darner.worker.membership import Member
from darner.worker.schedule import JOBS, Job, repeat

_DISPATCH_SECONDS = 0.25
# The others dispatch too, so that runs still start while a dead leader is waited out.
_STAND_IN_SECONDS = 3
_STOP_SECONDS = 2


@contextmanager
def running_worker(instance: Instance) -> Iterator[None]:
    """On leaving, runs under way go back to the queue with what they have paid for.

    Every worker takes runs. Only the one that leads works through the schedule.
    """
    member, stopping = Member(instance), threading.Event()
    member.join(instance)
    try:
        with (
            _repeating(instance, {member.beat: member.beat_seconds}, threading.Event()),
            running_engine(instance, member.id, stopping) as engine,
            _repeating(
                instance,
                JOBS | {engine.dispatch: _DISPATCH_SECONDS, engine.forget_finished: HOUR},
                stopping,
                lambda: member.leads,
            ),
            _repeating(
                instance, {engine.dispatch: _STAND_IN_SECONDS}, stopping, lambda: not member.leads
            ),
        ):
            yield
    finally:
        with suppress(Unavailable):
            member.leave(instance)


@contextmanager
def _repeating(
    instance: Instance,
    jobs: Mapping[Job, float],
    stopping: threading.Event,
    is_mine: Callable[[], bool] = lambda: True,
) -> Iterator[None]:
    threads = [
        threading.Thread(target=repeat, args=(*turns, instance, stopping, is_mine), daemon=True)
        for turns in jobs.items()
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
        deadline = time.monotonic() + _STOP_SECONDS
        for thread in threads:
            thread.join(max(0, deadline - time.monotonic()))
