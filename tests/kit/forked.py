"""`subprocess.Popen` for a `darner` command that the nursery forks."""

import json
import os
import select
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

# Python and the C library read these once, as a process starts.
_READ_AT_START = ("PYTHON", "LC_", "LANG", "TZ")


class Nursery:
    def __init__(self, requests, env):
        self.requests, self._at_start = requests, _read_at_start(env)

    def suits(self, env):
        return _read_at_start(env) == self._at_start


def _read_at_start(env):
    return {name: value for name, value in env.items() if name.startswith(_READ_AT_START)}


@contextmanager
def running_nursery(env):
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    command = [sys.executable, "-P", Path(__file__).with_name("nursery.py"), str(theirs.fileno())]
    with subprocess.Popen(command, env=env, pass_fds=[theirs.fileno()]), ours:
        theirs.close()
        yield Nursery(ours, env)


class Forked(subprocess.Popen):
    """Popen makes the pipes and sends the signals. Only the start and the wait differ."""

    def __init__(self, nursery, command, **options):
        self._nursery = nursery
        super().__init__(command, **options)

    def _execute_child(self, command, _program, _before, _close, _kept, cwd, env, *rest):
        ends = rest[3:9]
        streams = [n if end == -1 else end for n, end in enumerate((ends[0], ends[3], ends[5]))]
        request = {
            "arguments": [*map(os.fsdecode, command)],
            "cwd": str(Path(cwd or ".").absolute()),
            "env": {name: os.fsdecode(value) for name, value in env.items()},
        }
        self._replies, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            message = json.dumps(request).encode()
            socket.send_fds(self._nursery.requests, [message], [*streams, theirs.fileno()])
        self._close_pipe_fds(*ends)
        self.pid, self._child_created = int(self._replies.recv(32)), True

    def _try_wait(self, flags):
        if flags & os.WNOHANG and not select.select([self._replies], [], [], 0)[0]:
            return 0, 0
        status = int(self._replies.recv(32))
        self._replies.close()
        return self.pid, status

    def _internal_poll(self, _deadstate=None):
        with suppress(subprocess.TimeoutExpired):
            self.wait(0)
        return self.returncode
