"""Opens the files that commands are given."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from darner.records.problem import Problem


@contextmanager
def open_input(name: str) -> Iterator[BinaryIO]:
    """A file, or standard input for `-`."""
    if name == "-":
        yield sys.stdin.buffer
        return
    try:
        stream = Path(name).open("rb")  # noqa: SIM115
    except OSError as error:
        raise Problem(f"Cannot read {name}: {error.strerror}.", "Check the path.") from None
    with stream:
        yield stream


def read_input(name: str, max_mb: int) -> bytes:
    with open_input(name) as stream:
        content = stream.read(max_mb * 2**20 + 1)
    if len(content) > max_mb * 2**20:
        raise Problem(f"{name} is larger than {max_mb} MB.", "Give a smaller file.")
    return content
