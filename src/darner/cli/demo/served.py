"""The demo in a real service of its own, whose state goes when it stops."""

import json
import os
import shutil
import signal
import sys
import tempfile
import time
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Thread

import httpx
from sqlalchemy import select
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from darner.cli.demo.shop import crash_shop, make_shop
from darner.cli.local.checkout import Checkout
from darner.cli.option_groups import Commands, Isolation
from darner.cli.processes.serving import run_service
from darner.cli.secrets import own_redactor
from darner.cli.service.client import Client
from darner.cli.terminal.asking import notice
from darner.models.choice import ModelChoice, model_variables
from darner.projects.instance import Instance
from darner.projects.model import keep_model
from darner.projects.people.sign_in import SignInLink, redeem
from darner.records.problem import Problem
from darner.records.refusals import Unauthenticated
from darner.server.app import create_app
from darner.server.web.cookies import Jar
from darner.server.web.sessions import start_session
from darner.server.web.visit import Guest
from darner.store.tables.runs import runs

_ENTRANCE = "/demo"
_START_SECONDS = 120


def serve_demo(choice: ModelChoice, isolation: Isolation, *, as_json: bool) -> None:
    redactor, failures, made = own_redactor(), list[Exception](), list[Path]()
    with tempfile.TemporaryDirectory(prefix="darner-demo-", ignore_cleanup_errors=True) as folder:
        _leave_own_service(Path(folder, "home"), isolation)
        shop = make_shop(Path(folder))
        events = crash_shop(Checkout(shop, Commands()), isolation, redactor)
        # A closed terminal cleans up as Ctrl-C does.
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGINT))

        def stage(instance: Instance, link: SignInLink) -> None:
            try:
                run_id = _start_run(instance, shop, events, isolation, made.append)
                _show(instance, link, run_id, as_json=as_json)
            except Exception as failure:
                failures.append(failure)
                os.kill(os.getpid(), signal.SIGINT)

        def begin(instance: Instance, _address: str, link: SignInLink | None) -> None:
            with instance.database.write() as connection:
                keep_model(instance, connection, choice)
            Thread(target=stage, args=(instance, link), daemon=True).start()

        try:
            run_service("127.0.0.1", 0, begin, _with_entrance)
        finally:
            for mirrors in made:
                shutil.rmtree(mirrors, ignore_errors=True)
    if failures:
        raise failures[0]


def _leave_own_service(home: Path, isolation: Isolation) -> None:
    """The user's database, address, token and model stay out. Only a named cache is shared."""
    own = {name for name in os.environ if name.upper().startswith("DARNER_")}
    for name in (own | {*model_variables(os.environ)}) - {"DARNER_CACHE", "DARNER_DEBUG"}:
        del os.environ[name]
    os.environ.update(
        DARNER_HOME=str(home),
        DARNER_SANDBOX=isolation.sandbox,
        DARNER_COMMAND_SECONDS=str(isolation.command_seconds),
        DARNER_MEMORY_MB=str(isolation.memory_mb),
    )


def _start_run(
    instance: Instance,
    shop: Path,
    events: list[bytes],
    isolation: Isolation,
    remove_later: Callable[[Path], None],
) -> str:
    """As a user does it: through the API, and then by the DSN."""
    client = Client()
    project = client.post("/projects", name="shop")
    remove_later(instance.configuration.cache / "mirrors" / project["id"])
    client.change("PUT", "/git-connection", url=str(shop))
    sandbox = {"network": not isolation.no_network, "hosts": isolation.allow_host or []}
    client.change("PATCH", "/settings", enabled=True, sandbox=sandbox)
    dsn = httpx.URL(project["dsn"])
    intake = f"{instance.url}/api{dsn.path}/store/?sentry_key={dsn.username}"
    for event in events:
        httpx.post(
            intake, content=event, timeout=_START_SECONDS, trust_env=False
        ).raise_for_status()
    deadline = time.monotonic() + _START_SECONDS
    while time.monotonic() < deadline:
        with instance.database.read() as connection:
            if run_id := connection.scalar(select(runs.c.id)):
                return str(run_id)
        time.sleep(0.1)
    raise Problem("The demo's errors started no run.", "Please report this.")


def _show(instance: Instance, link: SignInLink, run_id: str, *, as_json: bool) -> None:
    entrance = f"{instance.url}{_ENTRANCE}?{httpx.URL(link.url).query.decode()}&run={run_id}"
    if as_json:
        print(json.dumps({"url": instance.url, "link": entrance, "run_id": run_id}), flush=True)
        return
    notice(
        f"\nThe run has started. This link signs a browser in to follow it, once:\n\n  {entrance}"
    )
    notice("\nCtrl-C stops the demo, and deletes all of it.")
    # With no display, Python would start a text browser in this terminal.
    if sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        webbrowser.open(entrance)


def _with_entrance(instance: Instance) -> ASGIApp:
    """A real link asks before it is used, since chat programs preview links. The demo's needn't."""
    app = create_app(instance)

    def enter(request: Request) -> Response:
        guest, asked = Guest(request, instance, Jar(instance, request)), request.query_params
        with suppress(Unauthenticated), instance.database.write() as connection:
            _, token = redeem(connection, asked.get("code", ""), "browser", instance.now())
            start_session(guest.jar, token)
        return guest.redirect(f"/runs/{asked.get('run', '')}")

    async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
        is_entrance = scope["path"] == _ENTRANCE
        answer = await run_in_threadpool(enter, Request(scope)) if is_entrance else app
        await answer(scope, receive, send)

    return dispatch
