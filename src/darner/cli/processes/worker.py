"""`darner worker`"""

import signal
import threading
from json import dumps

from darner.cli import options
from darner.cli.terminal.asking import notice
from darner.records.problem import Problem
from darner.records.start_up import uncollected


def worker(json: options.Json = False) -> None:
    """Work runs off beside other workers, on PostgreSQL.

    It takes the servers' DARNER_DATABASE_URL, DARNER_SECRET_KEY and DARNER_PUBLIC_URL.
    """
    with uncollected():
        from darner.cli.processes.home import exit_soon, own_home
        from darner.cli.processes.log_lines import start_logging
        from darner.projects.instance import open_instance
        from darner.worker.running import running_worker

    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    with own_home(shares_work=True) as configuration:
        if not configuration.public_url:
            raise Problem(
                "A worker writes links to the web app, and does not know its address.",
                "Set DARNER_PUBLIC_URL as the servers have it.",
            )
        instance, at_once = open_instance(configuration), configuration.projects_at_once
        start_logging(configuration.cache, instance)
        with running_worker(instance):
            if json:
                print(dumps({"projects_at_once": at_once}), flush=True)
            else:
                notice(f"darner is working, on up to {at_once} projects at once")
            stopping.wait()
    exit_soon()
