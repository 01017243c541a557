"""The service's life in one process: open, announce, serve, stop."""

import gc
import json
import logging
import signal
from collections.abc import Callable
from contextlib import nullcontext
from ipaddress import ip_address
from pathlib import Path
from threading import Thread

from starlette.types import ASGIApp

from darner.cli.processes.home import own_home
from darner.cli.processes.log_lines import start_logging
from darner.cli.processes.owner import owner_signed_in
from darner.cli.terminal.asking import notice
from darner.projects.configuration import Configuration
from darner.projects.instance import Instance, open_instance
from darner.projects.people.sign_in import SignInLink, found_instance
from darner.redaction.redactor import Redactor
from darner.server.allocator import return_freed_memory
from darner.server.app import create_app
from darner.server.listening import address_of, http_server, listen
from darner.worker.running import running_worker


def run_service(
    host: str,
    port: int,
    begin: Callable[[Instance, str, SignInLink | None], None],
    app_of: Callable[[Instance], ASGIApp] = create_app,
    *,
    works: bool = True,
) -> None:
    """Before the first request, `begin` gets the address, and on a first start the owner's link."""
    with own_home(shares_work=not works) as configuration, listen(host, port) as listener:
        address = address_of(listener)
        public = {"public_url": configuration.public_url or address}
        instance = open_instance(configuration.model_copy(update=public))
        start_logging(configuration.cache, instance)
        server = http_server(app_of(instance), configuration.drain_seconds)
        # uvicorn raises the signal again once it has stopped, which by default kills the process.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: setattr(server, "should_exit", True))
        link = found_instance(instance)
        with owner_signed_in(instance, address):
            if note := exposure_note(listener.getsockname()[0], configuration, address):
                logging.getLogger(__name__).warning(note)
            begin(instance, address, link)
            with running_worker(instance) if works else nullcontext():
                Thread(target=_load_rules, args=(configuration.cache,), daemon=True).start()
                gc.freeze()
                server.run([listener])


def _load_rules(cache: Path) -> None:
    """Else the first event waits for them to compile, and its SDK gives up."""
    Redactor(cache=cache).load()
    return_freed_memory()


def announce(_: Instance, address: str, link: SignInLink | None, *, as_json: bool) -> None:
    if as_json:
        print(json.dumps({"url": address, "sign_in_link": link and link.url}), flush=True)
        return
    notice(f"darner is serving at {address}")
    if link:
        notice("\nOpen this link in a browser to set it up. It works once, within a day:\n")
        notice(f"  {link.url}\n")
        notice("Commands on this machine are already signed in as its owner.")
    else:
        notice("To sign a browser in, get a link with `darner member link`.")


def exposure_note(host: str, configuration: Configuration, address: str) -> str | None:
    """`host` is the address that the socket is bound to."""
    if configuration.public_url or ip_address(host).is_loopback:
        return None
    reach = ", which other machines can't reach" if ip_address(host).is_unspecified else ""
    return (
        f"DSNs and sign-in links name {address}{reach}, and tokens travel unencrypted. "
        "Put darner behind https, and set DARNER_PUBLIC_URL to that address."
    )
