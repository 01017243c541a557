"""Several real servers and workers on one database, and projects with many bugs to fix."""

import json
import os
import re
import subprocess
import uuid

from tests.kit import till
from tests.kit.command import start
from tests.kit.events import envelope
from tests.kit.working import FILES, role_of


class Process:
    """A `darner` command that runs until it is stopped, with a folder of its own."""

    def __init__(self, home, arguments, env):
        self._arguments, self._log = arguments, home.with_name(f"{home.name}.log")
        self._env = {**os.environ, "DARNER_DEBUG": "1", "DARNER_HOME": str(home), **env}
        self.start()

    def start(self):
        with self._log.open("a") as log:
            self.process = start(
                *self._arguments, env=self._env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    def kill(self):
        self.process.kill()
        self.process.wait()

    @property
    def log(self):
        return self._log.read_text()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        try:
            self.process.wait(30)
        finally:
            self.kill()


def shared_by(instance):
    """The environment of every server and worker of an instance on PostgreSQL."""
    configuration = instance.configuration
    return {
        "DARNER_DATABASE_URL": configuration.database_url.get_secret_value(),
        "DARNER_SECRET_KEY": (configuration.home / "secret.key").read_text(),
        "DARNER_PUBLIC_URL": instance.url,
    }


def files_with(bugs):
    """The till, with that many more carts. Each has the same bug."""
    return FILES | {f"till/cart{n}.py": till.CART for n in range(bugs)}


def crash_of(bug):
    """A new event's id, and its envelope."""
    frame = {"filename": f"till/cart{bug}.py", "function": "quantity_of", "lineno": 2}
    frame |= {"context_line": f"    return {till.BUG}", "in_app": True}
    raised = {"type": "KeyError", "value": "'quantity'", "stacktrace": {"frames": [frame]}}
    event = {"event_id": uuid.uuid4().hex, "platform": "python", "exception": {"values": [raised]}}
    return event["event_id"], envelope(event)


def fix_any_cart(request):
    if role_of(request) == "reviewer":
        return {"tool_calls": [till.report()]}
    cart = re.search(r"till/(cart\d+)\.py", json.dumps(request["messages"][1]))[1]
    test = till.TESTS.replace("till.cart", f"till.{cart}") + till.NEW_TEST
    edits = (
        {"path": f"tests/test_{cart}.py", "new": test},
        till.FIX_EDIT | {"path": f"till/{cart}.py"},
    )
    evidence = [{"path": f"till/{cart}.py", "quote": till.BUG}]
    return {"tool_calls": [till.submit(*edits, evidence=evidence, title=f"Mend {cart}")]}
