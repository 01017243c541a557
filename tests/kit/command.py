"""Runs the installed `darner` command."""

import functools
import json
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.kit.forked import Forked, running_nursery
from tests.kit.tied import tied

DARNER = str(Path(sys.executable).with_name("darner"))

_nursery, _used = None, set()


@dataclass
class Finished:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)


@contextmanager
def forking():
    """Meanwhile, `start` forks commands from one process. Benchmarks do without this."""
    global _nursery
    with ExitStack() as stack:
        env = dict(os.environ)
        _nursery = functools.cache(lambda: stack.enter_context(running_nursery(env)))
        try:
            yield
        finally:
            _nursery = None


def start(*arguments, env, **options):
    """As `subprocess.Popen`. A command's first use is never forked, so its imports are tried."""
    command = [DARNER, *map(str, arguments)]
    if _nursery and arguments[:1] in _used and _nursery().suits(env):
        return Forked(_nursery(), command, env=env, **options)
    _used.add(arguments[:1])
    return tied(command, env=env, **options)


def darner(*arguments, cwd=None, stdin="", env=None):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    env = {**os.environ, "DARNER_DEBUG": "1", **(env or {})}
    with start(*arguments, cwd=cwd, env=env, **pipes) as process:
        try:
            out, err = process.communicate(stdin.encode() if isinstance(stdin, str) else stdin, 900)
        finally:
            process.kill()
    return Finished(process.returncode, out.decode(), err.decode())
