"""Runs the installed `darner` command."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

DARNER = str(Path(sys.executable).with_name("darner"))


@dataclass
class Finished:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)


def darner(*arguments, cwd=None, stdin="", env=None):
    done = subprocess.run(
        [DARNER, *map(str, arguments)],
        cwd=cwd,
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        env={**os.environ, "DARNER_DEBUG": "1", **(env or {})},
        capture_output=True,
        timeout=900,
    )
    return Finished(done.returncode, done.stdout.decode(), done.stderr.decode())
