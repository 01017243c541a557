"""Which test is running. A runner that starts meanwhile is that test's own, and is left alone."""

from __future__ import annotations

import os
import sys
from contextlib import contextmanager
from typing import Iterator

test = os.environ.get("DARNER_TEST")
began = failed = False


def is_watched() -> bool:
    return f"{__package__}.witness" in sys.modules


@contextmanager
def during(name: str) -> Iterator[None]:
    """The body sets `failed` when the test does."""
    global test, began, failed
    test, began, failed = name, True, False
    # For child processes. `os.environ` is the only way to reach those given a copy of it.
    os.environ["DARNER_TEST"] = name[:1000].replace("\0", "").encode(errors="replace").decode()
    witness = sys.modules.get(f"{__package__}.witness")
    displaced = witness and witness.begin_test()
    try:
        yield
    finally:
        if witness:
            witness.end_test(displaced)
        test = None
        os.environ.pop("DARNER_TEST", None)
