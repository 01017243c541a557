"""Keeps the owner signed in on the server's own machine."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from darner.cli.service.sign_ins import OWNER_FILE, SignIn, read_sign_in, save_sign_in
from darner.projects.instance import Instance
from darner.projects.people.sign_in import machine_token
from darner.records.problem import Problem
from darner.records.times import MINUTE
from darner.worker.schedule import repeat


def renew_sign_in(instance: Instance, address: str) -> None:
    """Also replaces one that was revoked, deleted or damaged."""
    file, saved = instance.configuration.home / OWNER_FILE, None
    with suppress(Problem):
        saved = read_sign_in(file)
    current = SignIn(address, machine_token(instance, saved.token if saved else ""))
    if current != saved:
        save_sign_in(file, current)


@contextmanager
def owner_signed_in(instance: Instance, address: str) -> Iterator[None]:
    stopping = threading.Event()

    def renew(instance: Instance) -> None:
        renew_sign_in(instance, address)

    renew(instance)
    threading.Thread(target=repeat, args=(renew, MINUTE, instance, stopping), daemon=True).start()
    try:
        yield
    finally:
        stopping.set()
