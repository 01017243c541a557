"""`darner worker`"""

import signal
import threading

from darner.cli import options
from darner.cli.output import print_json
from darner.cli.service.asking import notice
from darner.records.problem import Problem


def worker(json: options.Json = False) -> None:
    """Work runs off beside other workers, on PostgreSQL.

    It takes the servers' DARNER_DATABASE_URL, DARNER_SECRET_KEY and DARNER_PUBLIC_URL.
    """
    from darner.cli.service.process import alone_in, begin_process, require_shared_database
    from darner.projects.instance import open_instance
    from darner.worker.running import running_worker

    configuration, stopping = begin_process(), threading.Event()
    require_shared_database(configuration, "`darner worker`")
    if not configuration.public_url:
        raise Problem(
            "A worker writes links to the web app, and does not know its address.",
            "Set DARNER_PUBLIC_URL as the servers have it.",
        )
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    with alone_in(configuration.home), running_worker(open_instance(configuration)):
        at_once = configuration.projects_at_once
        if json:
            print_json({"projects_at_once": at_once})
        else:
            notice(f"darner is working, on up to {at_once} projects at once")
        stopping.wait()
