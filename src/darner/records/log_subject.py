"""Which run the lines that are being logged are about."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

logged_run: ContextVar[str | None] = ContextVar("logged_run", default=None)


@contextmanager
def about_run(run_id: str) -> Iterator[None]:
    """Tasks and `asyncio.to_thread` inherit it. A bare `Thread` does not."""
    before = logged_run.set(run_id)
    try:
        yield
    finally:
        logged_run.reset(before)
