"""Keeps the results of the base commit's checks, so that they run once."""

import hashlib
import os
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from darner.proof.check import Check
from darner.proof.runners.instruments import probe_files
from darner.records.excerpts import excerpt
from darner.records.resource import Resource

# Tests that read the calendar change their minds, so a result is not trusted for ever.
_FRESH_SECONDS = 24 * 3600
_FORMAT = 1


@dataclass(frozen=True)
class BaselineCache:
    folder: Path

    @staticmethod
    def key(tree_id: str, environment_id: str, resource: Resource) -> str:
        probes = sorted(probe_files().items())
        facts = msgspec.json.encode([_FORMAT, probes, tree_id, environment_id, resource])
        return hashlib.sha256(facts).hexdigest()

    def get(self, key: str) -> list[Check] | None:
        path = self.folder / f"{key}.json"
        try:
            if _is_stale(path):
                return None
            return msgspec.json.decode(path.read_bytes(), type=list[Check])
        except (FileNotFoundError, msgspec.DecodeError):
            return None

    def put(self, key: str, checks: Sequence[Check]) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for old in self.folder.iterdir():
            with suppress(FileNotFoundError):
                if _is_stale(old):
                    old.unlink()
        handle, draft = tempfile.mkstemp(dir=self.folder)
        with os.fdopen(handle, "wb") as file:
            file.write(msgspec.json.encode([_slim(check) for check in checks]))
        Path(draft).replace(self.folder / f"{key}.json")


def _is_stale(path: Path) -> bool:
    return time.time() - path.stat().st_mtime > _FRESH_SECONDS


def _slim(check: Check) -> Check:
    tests = tuple(replace(test, output="") for test in check.seen.tests)
    output = excerpt(check.seen.output, 20_000)
    return replace(check, seen=replace(check.seen, tests=tests, output=output))
