"""Waits for several calls at once."""

import asyncio
from collections.abc import Awaitable
from typing import Any, TypeVar

T = TypeVar("T")
U = TypeVar("U")


async def together(*calls: Awaitable[T]) -> list[T]:
    """As `asyncio.gather`, but the first error ends the other calls before it is raised."""
    tasks = [asyncio.ensure_future(call) for call in calls]
    try:
        return await asyncio.gather(*tasks)
    finally:
        await abandon(*tasks)


async def both(first: Awaitable[T], second: Awaitable[U]) -> tuple[T, U]:
    results: list[Any] = await together(first, second)
    return results[0], results[1]


async def abandon(*tasks: "asyncio.Future[T]") -> None:
    """Cancel tasks and wait until they have cleaned up, whatever they raise."""
    for task in tasks:
        # A second cancellation would interrupt the clean-up that the first one began.
        if not (isinstance(task, asyncio.Task) and task.cancelling()):
            task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
