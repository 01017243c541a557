"""Runs a command's work so that a signal ends it with nothing left running."""

import asyncio
import signal
from collections.abc import Awaitable
from typing import TypeVar

from darner.records.problem import Interrupted

T = TypeVar("T")


def run_interruptibly(work: Awaitable[T]) -> T:
    return asyncio.run(_guarded(work))


async def _guarded(work: Awaitable[T]) -> T:
    task = asyncio.ensure_future(work)
    received: list[int] = []

    def stop(number: int) -> None:
        # Only the first signal cancels: a second would cut the clean-up short.
        if not received:
            task.cancel()
        received.append(number)

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:
            asyncio.get_running_loop().add_signal_handler(number, stop, number)
    try:
        return await task
    except asyncio.CancelledError:
        raise Interrupted(received[0] if received else signal.SIGINT) from None
