"""What the benchmarks of reads share: their options, a server on a filled database, and timing."""

import argparse
import json
import math
import re
import sys
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parent.parent))

from filling import fill

from darner.cli.folders import cache_folder
from darner.projects.configuration import Configuration
from darner.projects.instance import open_instance
from tests.kit.postgres import Postgres
from tests.kit.service import Service, serving

# Otherwise the worker would delete rows while they are read.
_KEEP_ALL = dict.fromkeys(
    ("DARNER_EVENT_DAYS", "DARNER_EVENTS_PER_PROJECT", "DARNER_ISSUES_PER_PROJECT"), "1000000000"
)


def options(about, calls):
    parser = argparse.ArgumentParser(description=about.partition("\n")[0])
    parser.add_argument("--postgres", action="store_true", help="start one, in place of SQLite")
    parser.add_argument("--times", type=float, default=1, help="the usual size, such as 0.01 or 10")
    parser.add_argument("--keep", type=Path, help="a folder for filled databases, to use again")
    parser.add_argument("--calls", type=int, default=calls, help="of each kind")
    parser.add_argument("--only", default="", help="only the reads that match this pattern")
    return parser.parse_args()


@dataclass(frozen=True)
class Served:
    service: Service
    ids: dict[str, str]
    # The server's, and PostgreSQL's.
    processes: list[psutil.Process]

    def cpu_seconds(self):
        """A child that has ended counts in its parent, once that has waited for it."""
        while True:
            family = self._family()
            with suppress(psutil.NoSuchProcess):
                seconds = sum(sum(one.cpu_times()[:4]) for one in family)
                if family == self._family():
                    return seconds

    def _family(self):
        return {one for process in self.processes for one in (process, *process.children())}

    def settle(self):
        """At its start the worker loads its parts, and looks for what is past the limits."""
        busy = True
        while busy:
            before = self.cpu_seconds()
            time.sleep(2)
            busy = self.cpu_seconds() - before > 0.3


class Table:
    """Prints a line for each kind of read, in ms."""

    def __init__(self, served, asked):
        self._served, self._asked, self._worst = served, asked, 0
        print(f"{'median':>7}{'p95':>7}{'CPU':>7}{'bytes':>8}")

    def wants(self, name):
        return re.search(self._asked.only, name)

    def time(self, name, read):
        """`read` gives the answer's bytes. Its first call is not timed."""
        size, count, times = len(read()), self._asked.calls, []
        before = self._served.cpu_seconds()
        for _ in range(count):
            started = time.perf_counter()
            read()
            times.append(1000 * (time.perf_counter() - started))
        cpu = 1000 * (self._served.cpu_seconds() - before) / count
        times.sort()
        median, p95 = times[count // 2], times[math.ceil(count * 0.95) - 1]
        self._worst = max(self._worst, p95)
        name = re.sub(r"[0-9a-f-]{36}", "ID", name)
        print(f"{median:7.1f}{p95:7.1f}{cpu:7.1f}{size:8}  {name}", flush=True)

    def exit_code(self, target_ms):
        print(f"The slowest 95th percentile is {self._worst:.1f} ms; the target is {target_ms}.")
        return int(self._worst > target_ms)


@contextmanager
def filled(asked):
    """The instance's configuration, the ids in it, and its PostgreSQL, which runs meanwhile."""
    with ExitStack() as stack:
        if asked.keep:
            kind = "postgresql" if asked.postgres else "sqlite"
            folder = asked.keep.absolute() / f"{kind}-{asked.times:g}"
        else:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.mkdir(parents=True, exist_ok=True)
        saved = folder / "ids.json"
        if any(folder.iterdir()) and not saved.exists():
            sys.exit(f"{folder} was not filled to the end. Delete it.")
        postgres = Postgres(folder) if asked.postgres else None
        if postgres:
            postgres.start()
            stack.callback(postgres.stop)
            # It is stopped as if by a crash, so the next start would replay all since the last.
            stack.callback(postgres.execute, "CHECKPOINT")
        url = postgres and postgres.url
        configuration = Configuration(home=folder / "home", cache=cache_folder(), database_url=url)
        if not saved.exists():
            instance = open_instance(configuration)
            with closing(instance.database):
                ids = fill(instance, asked.times)
            if postgres:
                postgres.execute("VACUUM ANALYZE")  # As its autovacuum would, within a minute.
            saved.write_text(json.dumps(ids))
        yield configuration, json.loads(saved.read_text()), postgres


@contextmanager
def served(asked):
    with filled(asked) as (configuration, ids, postgres):
        env = _KEEP_ALL | {"DARNER_DATABASE_URL": postgres.url if postgres else ""}
        with serving(configuration.home, env) as service:
            pids = [service.process.pid, *([postgres.pid] if postgres else [])]
            found = Served(service, ids, [*map(psutil.Process, pids)])
            found.settle()
            yield found
