"""A real PostgreSQL server on loopback, for as long as a test needs it."""

import itertools
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg

from tests.kit.tied import tied

_SETTINGS = ("fsync=off", "wal_level=minimal", "max_wal_senders=0", "full_page_writes=off")


def _program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    found = debian[-1] if debian else shutil.which(name)
    assert found, "PostgreSQL is not installed; `make test` installs it"
    return str(found)


class Postgres:
    def __init__(self, folder):
        self._folder, self._numbers, self._options = folder, itertools.count(), {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            self._options |= {"user": nobody.pw_uid, "group": nobody.pw_gid}
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        if not (folder / "data").exists():
            command = [_program("initdb"), "-D", "data", "-A", "trust", "-U", "darner"]
            command += ["-E", "UTF8", "--no-locale", "--no-sync"]
            subprocess.run(command, check=True, capture_output=True, **self._options)

    def start(self):
        command = [_program("postgres"), "-D", "data", "-p", str(self.port), "-h", "127.0.0.1"]
        command += ["-k", self._folder, *(f"--{setting}" for setting in _SETTINGS)]
        with (self._folder / "log").open("a") as log:
            self._server = tied(command, "QUIT", stdout=log, stderr=log, **self._options)
        while not self._is_ready():
            assert self._server.poll() is None, (self._folder / "log").read_text()
            time.sleep(0.01)

    def _is_ready(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url):
            return True
        return False

    def stop(self):
        """As a crash does, with no checkpoint."""
        self._server.send_signal(signal.SIGQUIT)
        self._server.wait()

    @property
    def pid(self):
        return self._server.pid

    @property
    def url(self):
        return f"postgresql://darner@127.0.0.1:{self.port}/postgres"

    def execute(self, statement):
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(statement)

    def new_database(self, like="template1"):
        """Its URL. `like` is the name or the URL of the one to copy."""
        name = f"test{next(self._numbers)}"
        self.execute(f"CREATE DATABASE {name} TEMPLATE {like.rpartition('/')[2]}")
        return f"{self.url.rpartition('/')[0]}/{name}"


@contextmanager
def running_postgres():
    # pytest's own temporary folders are closed to other users.
    with tempfile.TemporaryDirectory(prefix="darner-pg-") as folder:
        server = Postgres(Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.stop()
