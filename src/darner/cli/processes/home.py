"""What a server and a worker both do as they start and end."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from darner.cli.folders import cache_folder, home_folder
from darner.projects.configuration import Configuration, read_configuration
from darner.projects.instance import alone_in
from darner.records.problem import Problem
from darner.server.allocator import share_one_heap

_EXIT_SECONDS = 2


@contextmanager
def own_home(*, shares_work: bool) -> Iterator[Configuration]:
    """No other process has the folder meanwhile."""
    share_one_heap()
    configuration = read_configuration(home_folder(), cache_folder())
    address = configuration.database_url
    if shares_work and not (address and address.get_secret_value().startswith("postgres")):
        raise Problem(
            "Servers and workers can share their work only on PostgreSQL.",
            "Set DARNER_DATABASE_URL, or run `darner serve` alone, with its own worker.",
        )
    with alone_in(configuration.home):
        yield configuration


def exit_soon() -> None:
    """Python waits for DBOS's threads, which wait for as long as the database is down."""
    timer = threading.Timer(_EXIT_SECONDS, os._exit, [0])
    timer.daemon = True
    timer.start()
