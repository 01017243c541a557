"""Runs commands inside the test's process, against a server on loopback. Quick, for many calls."""

import io
import sys
import threading
from contextlib import contextmanager

import pytest
from typer.main import get_command

from darner.cli.app import app
from darner.cli.processes.owner import renew_sign_in
from darner.cli.terminal.output import warn
from darner.projects.people.sign_in import found_instance
from darner.records.problem import Problem
from darner.server.app import create_app
from darner.server.listening import address_of, http_server, listen
from tests.kit.command import Finished
from tests.kit.instances import opened


class Keyboard(io.TextIOWrapper):
    def isatty(self):
        return True


class Terminal:
    def __init__(self, instance, capsys):
        self.instance, self._capsys, self._command = instance, capsys, get_command(app)

    def __call__(self, *arguments, stdin="", typed=None, env=None):
        """As the owner on the server's machine. With `typed`, stdin is a terminal."""
        kind, text = (io.TextIOWrapper, stdin) if typed is None else (Keyboard, typed)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(sys, "stdin", kind(io.BytesIO(text.encode())))
            home = {"DARNER_HOME": self.instance.configuration.home}
            for name, value in (home | (env or {})).items():
                patch.setenv(name, str(value))
            try:
                self._command.main([*map(str, arguments)], "darner")
            except SystemExit as end:
                code = end.code
            except Problem as problem:
                warn(str(problem))
                code = problem.exit_code
        return Finished(code, *self._capsys.readouterr())


@contextmanager
def terminal_at(home, cache, capsys):
    with (
        listen("127.0.0.1", 0) as listener,
        opened(home, cache, public_url=address_of(listener)) as instance,
    ):
        found_instance(instance)
        renew_sign_in(instance, instance.url)
        server = http_server(create_app(instance))
        thread = threading.Thread(target=server.run, args=([listener.dup()],))
        thread.start()
        try:
            yield Terminal(instance, capsys)
        finally:
            server.should_exit = server.force_exit = True
            thread.join()


@pytest.fixture
def terminal(tmp_path, cache, capsys):
    with terminal_at(tmp_path / "home", cache, capsys) as terminal:
        yield terminal
