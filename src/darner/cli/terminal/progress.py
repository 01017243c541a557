"""Live progress, on stderr."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from darner.cli.terminal.output import printable
from darner.records.excerpts import one_line

Tell = Callable[[str], None]


@contextmanager
def progress() -> Iterator[Tell]:
    """Each step gets a line. On a terminal, a spinner shows that the last one is under way."""
    started = time.monotonic()

    def line(text: str) -> str:
        minutes, seconds = divmod(int(time.monotonic() - started), 60)
        return f"{minutes:2}:{seconds:02} {printable(one_line(text, 240))}"

    if not sys.stderr.isatty():
        yield lambda text: print(line(text), file=sys.stderr, flush=True)
        return

    from rich.console import Console
    from rich.text import Text

    console = Console(stderr=True)
    with console.status("working"):
        yield lambda text: console.print(Text(line(text), "dim"))
