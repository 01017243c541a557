"""A file of everything sent to a model and everything it answered."""

import json
import os
import stat
from pathlib import Path

from darner.records.problem import Problem


class Transcript:
    """JSON lines of `speaker`, `kind` and `body`, which only their owner can read."""

    def __init__(self, path: Path) -> None:
        self._path = path.absolute()
        try:
            with open(path, "wb", opener=_private) as file:
                # The file may have been there already. A device such as /dev/stderr is left be.
                if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                    os.fchmod(file.fileno(), 0o600)
        except OSError as error:
            raise self._unwritable(error) from None

    def record(self, speaker: str, kind: str, body: object) -> None:
        """`kind` is `request`, `reply` or `error`, and `body` is anything that JSON can hold."""
        line = json.dumps({"speaker": speaker, "kind": kind, "body": body}) + "\n"
        try:
            with open(self._path, "ab", opener=_private) as file:
                file.write(line.encode())
        except OSError as error:
            raise self._unwritable(error) from None

    def _unwritable(self, error: OSError) -> Problem:
        return Problem(f"Cannot write {self._path}: {error.strerror}.", "Check the path.")


def _private(name: str, flags: int) -> int:
    return os.open(name, flags, 0o600)
