"""What a server and a worker both do as they start."""

import fcntl
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from darner.cli.folders import cache_folder, home_folder
from darner.projects.configuration import Configuration, read_configuration
from darner.records.problem import Problem
from darner.server.allocator import share_one_heap


def begin_process() -> Configuration:
    share_one_heap()
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    logging.getLogger("darner").setLevel(logging.INFO)
    return read_configuration(home_folder(), cache_folder())


def require_shared_database(configuration: Configuration, command: str) -> None:
    address = configuration.database_url
    if not (address and address.get_secret_value().startswith("postgres")):
        raise Problem(
            f"{command} shares its work with other processes, which takes PostgreSQL.",
            "Set DARNER_DATABASE_URL, or run `darner serve` alone.",
        )


@contextmanager
def alone_in(home: Path) -> Iterator[None]:
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = (home / "serve.lock").open("w")
    except OSError as error:
        raise Problem(f"Cannot use {home}: {error.strerror}.", "Set DARNER_HOME.") from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Problem(
                f"darner already serves from {home}.",
                "Stop that one first, or give this one a DARNER_HOME of its own.",
            ) from None
        yield
