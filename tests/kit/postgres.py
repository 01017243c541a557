"""A real PostgreSQL server on loopback, for as long as a test needs it."""

import itertools
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg


def _program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    found = debian[-1] if debian else shutil.which(name)
    assert found, "PostgreSQL is not installed; `make test` installs it"
    return str(found)


class Postgres:
    def __init__(self, folder):
        self._folder, self._numbers, self._as_user = folder, itertools.count(), {}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            self._as_user = {"user": nobody.pw_uid, "group": nobody.pw_gid}
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self._run("initdb", "-A", "trust", "-U", "darner", "-E", "UTF8", "--no-locale", "--no-sync")

    def _run(self, name, *arguments, check=True):
        command = [_program(name), "-D", self._folder / "data", *arguments]
        subprocess.run(command, cwd=self._folder, check=check, capture_output=True, **self._as_user)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self._folder} -c fsync=off"
        options += " -c wal_level=minimal -c max_wal_senders=0 -c full_page_writes=off"
        self._run("pg_ctl", "-o", options, "-l", self._folder / "log", "-w", "start")

    def stop(self):
        self._run("pg_ctl", "-m", "immediate", "-w", "stop", check=False)

    @property
    def pid(self):
        return int((self._folder / "data" / "postmaster.pid").read_text().split()[0])

    def new_database(self, like="template1"):
        """Its URL. `like` is the name or the URL of the one to copy."""
        server, name = f"postgresql://darner@127.0.0.1:{self.port}", f"test{next(self._numbers)}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {like.rpartition('/')[2]}")
        return f"{server}/{name}"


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
