"""A process that imports all of darner once, and forks a `darner` command on each request.

Imports are most of a command's time. Run as a module, its argument is the socket to listen on.
"""

import atexit
import importlib
import json
import os
import pkgutil
import select
import signal
import socket
import sys
import threading
import traceback
from contextlib import suppress

import psutil

from darner.records.start_up import uncollected

# Programs of their own.
_LEFT_OUT = ("darner.__main__", "darner.cli.demo.sample", "darner.proof.runners.probes")


def _import_below(package):
    for found in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        if not found.name.startswith(_LEFT_OUT) and not found.name.endswith("migrations"):
            module = importlib.import_module(found.name)
            if found.ispkg:
                _import_below(module)


def _warm_up():
    """What most commands would load next."""
    from darner.cli.folders import cache_folder
    from darner.redaction.formats import load_scanner
    from darner.server.app import create_api

    for name in ("pydantic_ai.models.openai", "openai.resources.chat", "alembic.command"):
        importlib.import_module(name)
    load_scanner(cache_folder())
    create_api()[0].openapi()
    assert psutil.Process().num_threads() == 1, "A fork would lose the other threads."


def _serve(requests):
    """Each request brings three streams, and a socket for the process's id and exit status."""
    children = {}
    while True:
        for ready in select.select([requests, *children], [], [])[0]:
            if ready is not requests:
                pid, reply = children.pop(ready)
                with suppress(BrokenPipeError):
                    os.write(reply, b"%d" % os.waitpid(pid, 0)[1])
                _close(ready, reply)
                continue
            message, descriptors, _, _ = socket.recv_fds(requests, 2**20, 4)
            if not message:
                for pid, _ in children.values():
                    os.kill(pid, signal.SIGKILL)
                return
            *streams, reply = descriptors
            if not (pid := os.fork()):
                requests.close()
                _close(reply, *children, *(other for _, other in children.values()))
                _become(streams, **json.loads(message))
            _close(*streams)
            os.write(reply, b"%d" % pid)
            children[os.pidfd_open(pid)] = (pid, reply)


def _become(streams, arguments, cwd, env):
    code = 1
    try:
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
        _close(*streams)
        sys.stdin = sys.__stdin__ = os.fdopen(0, closefd=False)
        sys.stdout = sys.__stdout__ = os.fdopen(1, "w", closefd=False)
        sys.stderr = sys.__stderr__ = os.fdopen(2, "w", 1, errors="backslashreplace", closefd=False)
        os.chdir(cwd)
        os.environ.clear()
        os.environ.update(env)
        sys.argv[:] = arguments
        sys.modules["darner.cli.app"].main()
        code = 0
    except SystemExit as end:
        code = end.code or 0
    except BaseException:
        traceback.print_exc()
    finally:
        # What Python does at its end, less the slow freeing of every module.
        with suppress(BaseException):
            threading._shutdown()
            atexit._run_exitfuncs()
            sys.stdout.flush()
        os._exit(code)


def _close(*descriptors):
    for descriptor in descriptors:
        os.close(descriptor)


if __name__ == "__main__":
    with uncollected():
        _import_below(importlib.import_module("darner"))
        _warm_up()
    _serve(socket.socket(fileno=int(sys.argv[1])))
    os._exit(0)
