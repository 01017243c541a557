"""A real `darner serve` in a process of its own."""

import json
import os
import subprocess
import time
from contextlib import contextmanager

import httpx

from tests.kit.command import darner, start


class Service:
    def __init__(self, home, env):
        self.home, self._env, self._port = home, {"DARNER_HOME": str(home), **env}, 0
        self._log = home.with_name(f"{home.name}.log")

    def start(self):
        """On the same port as before."""
        with self._log.open("a") as log:
            self.process = start(
                *("serve", "--json", "--port", self._port),
                env={**os.environ, "DARNER_DEBUG": "1", **self._env},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
            )
        with self.process.stdout as printed:
            line = printed.readline()
        assert line, self.log
        self.announced = json.loads(line)
        self.url = self.announced["url"]
        self._port = int(self.url.rpartition(":")[2])
        token = json.loads((self.home / "owner.json").read_text())["token"]
        headers = {"Authorization": f"Bearer {token}"}
        self.http = httpx.Client(base_url=self.url, headers=headers, timeout=60, trust_env=False)

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(30)
        finally:
            self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.http.close()

    @property
    def log(self):
        return self._log.read_text()

    def darner(self, *arguments, env=None, **options):
        """A command, as the owner on the server's machine."""
        return darner(*arguments, env={"DARNER_HOME": str(self.home), **(env or {})}, **options)


@contextmanager
def serving(home, env=None):
    service = Service(home, env or {})
    service.start()
    try:
        yield service
    finally:
        service.stop()


def eventually(find, seconds=120):
    """The first true value that `find` gives."""
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline, f"nothing after {seconds} s"
        time.sleep(0.05)
    return found
