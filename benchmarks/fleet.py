"""Works runs off with several servers, workers and runners, on PostgreSQL.

    python benchmarks/fleet.py chaos [--projects 20] [--bugs 10] [--forge gitea]
    python benchmarks/fleet.py scale [--projects 24] [--model-seconds 5 30] [--forge gitea]

`chaos` has two servers, three workers and two runners. Events come in all along, while workers,
runners and servers are killed and PostgreSQL is restarted. It exits with 1 unless every event is
counted once, and every bug gets one run and one pull request.
`scale` counts the runs that one worker, and then three, finish in five minutes from a full queue.
It exits with 1 below 2.5 times.
"""

import argparse
import random
import re
import socket
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress
from importlib import import_module
from pathlib import Path

import httpx
import psutil
from sqlalchemy import func, select

sys.path.insert(0, str(Path(__file__).parent.parent))

from darner.cli.folders import cache_folder
from darner.projects.configuration import Configuration
from darner.projects.instance import open_instance
from darner.records.refusals import Unavailable
from darner.records.statuses import IN_PROGRESS
from darner.store.tables.events import events
from darner.store.tables.issues import issues
from darner.store.tables.runs import runs
from darner.store.tables.workers import workers
from tests.kit.fleet import Process, crash_of, files_with, fix_any_cart, shared_by
from tests.kit.forges import BACK_ENDS
from tests.kit.linked import linked_project
from tests.kit.model_server import model_server
from tests.kit.postgres import running_postgres
from tests.kit.runners import add_runner
from tests.kit.service import eventually
from tests.kit.working import set_controls

TARGET = 2.5
# The first runs load the secret rules and the model's SDK, and all start at once.
UNTIMED_SECONDS, TIMED_SECONDS = 90, 300
chance = random.Random(1)


class Fleet:
    def __init__(self, stack, asked, servers, worker_count, runner_count):
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.postgres = stack.enter_context(running_postgres())
        self.urls = [f"http://127.0.0.1:{free_port()}" for _ in range(servers)]
        own = {"database_url": self.postgres.new_database(), "public_url": self.urls[0]}
        home = self.folder / "home"
        self.instance = open_instance(Configuration(home=home, cache=cache_folder(), **own))
        stack.enter_context(closing(self.instance.database))
        set_controls(self.instance, daily_unpriced_tokens=10**10, paused=True)
        new_scene = stack.enter_context(import_module(BACK_ENDS[asked.forge]).serve(cache_folder()))
        self.scenes = [new_scene(files_with(asked.bugs), True) for _ in range(asked.projects)]
        self.projects = [
            linked_project(self.instance, scene, f"shop-{n}", max_open_pull_requests=100)
            for n, scene in enumerate(self.scenes)
        ]

        def answer(request):
            time.sleep(chance.uniform(*asked.model_seconds))
            return fix_any_cart(request)

        self.model = stack.enter_context(model_server(answer))
        env = shared_by(self.instance) | {"DARNER_MODEL_URL": self.model.url}

        def start(name, arguments, env):
            return stack.enter_context(Process(self.folder / name, arguments, env))

        self.servers = [
            start(f"server-{n}", ["serve", "--no-worker", "--port", url.rpartition(":")[2]], env)
            for n, url in enumerate(self.urls)
        ]
        self.workers = [start(f"worker-{n}", ["worker"], env) for n in range(worker_count)]
        tokens = [add_runner(self.instance, f"runner-{n}")["token"] for n in range(runner_count)]
        self.runners = [
            start(f"runner-{n}", ["runner", self.urls[n % servers]], {"DARNER_RUNNER_TOKEN": token})
            for n, token in enumerate(tokens)
        ]
        self.http = stack.enter_context(httpx.Client(trust_env=False, timeout=30))
        self.acknowledged = set()
        eventually(
            lambda: self.read(select(func.count()).select_from(workers))[0][0] == worker_count
        )

    def read(self, query):
        while True:
            with suppress(Unavailable), self.instance.database.read() as connection:
                return connection.execute(query).all()
            time.sleep(0.5)

    def send(self, project, bug):
        """As a relay does: the same event, to either server, until one says that it has it."""
        event_id, body = crash_of(bug)
        while event_id not in self.acknowledged:
            url = f"{chance.choice(self.urls)}/api/{project.number}/envelope/"
            with suppress(httpx.TransportError):
                answer = self.http.post(url, params={"sentry_key": project.key}, content=body)
                assert answer.status_code in (200, 503), answer.text
                if answer.is_success:
                    return self.acknowledged.add(event_id)
            time.sleep(0.2)
        return None

    def queue(self, bugs):
        for project in self.projects:
            for bug in [*range(bugs)] * 2:
                self.send(project, bug)
        eventually(lambda: self.statuses()["queued"] == len(self.projects) * bugs)
        set_controls(self.instance, paused=False)

    def statuses(self):
        return Counter(dict(self.read(select(runs.c.status, func.count()).group_by("status"))))

    def is_busy(self):
        return any(self.statuses()[status] for status in IN_PROGRESS)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def harms(fleet):
    """Each gives its name, and waits as long as what it ended stays away."""

    def kill(name, processes, seconds):
        (process := chance.choice(processes)).kill()
        time.sleep(seconds)
        process.start()
        return name

    def restart_postgres():
        fleet.postgres.stop()
        time.sleep(3)
        fleet.postgres.start()
        return "PostgreSQL restarted"

    while True:
        yield kill("worker killed, back after its timeout", fleet.workers, 45)
        yield kill("runner killed", fleet.runners, 20)
        yield restart_postgres()
        yield kill("worker killed, back at once", fleet.workers, 0)
        yield kill("server killed", fleet.servers, 2)


def chaos(asked):
    with ExitStack() as stack:
        fleet, done, harmed = Fleet(stack, asked, 2, 3, 2), threading.Event(), Counter()
        fleet.queue(asked.bugs)

        def keep_sending():
            while not done.wait(0.2):
                fleet.send(chance.choice(fleet.projects), chance.randrange(asked.bugs))

        sender, started, harm = (
            threading.Thread(target=keep_sending),
            time.monotonic(),
            harms(fleet),
        )
        sender.start()
        try:
            while time.sleep(asked.calm_seconds) or fleet.is_busy():
                harmed[name := next(harm)] += 1
                print(
                    f"{time.monotonic() - started:5.0f} s  {name}; {dict(fleet.statuses())}",
                    flush=True,
                )
        finally:
            done.set()
            sender.join()
        print(
            f"{time.monotonic() - started:.0f} s, {len(fleet.model.requests)} calls; {dict(harmed)}"
        )
        return judge(fleet, asked.bugs)


def judge(fleet, bugs):
    wanted, sent = len(fleet.projects) * bugs, fleet.acknowledged
    mended = [
        sorted(re.search(r"cart\d+", pull.body)[0] for pull in scene.pulls())
        for scene in fleet.scenes
    ]
    counted = fleet.read(select(func.sum(issues.c.event_count)))[0][0]
    logs = [one.log for one in (*fleet.servers, *fleet.workers, *fleet.runners)]
    verdicts = {
        f"{wanted} runs, each with its pull request": fleet.statuses() == {"pr_open": wanted},
        "one pull request for each bug": mended
        == [sorted(f"cart{n}" for n in range(bugs))] * len(mended),
        f"{len(sent)} events kept": {row.id for row in fleet.read(select(events.c.id))} == sent,
        "each event counted once": counted == len(sent),
        "no run hit a fault": not any("hit a fault" in log for log in logs),
    }
    for claim, holds in verdicts.items():
        print("ok    " if holds else "FAILED", claim)
    why = runs.c["status", "failure_code", "pull_request_skipped", "failure_detail", "attempts"]
    for run in fleet.read(select(*why).where(runs.c.status != "pr_open")):
        print("  ", *run)
    print(
        "attempts:", sorted(Counter(row[0] for row in fleet.read(select(runs.c.attempts))).items())
    )
    if not all(verdicts.values()):
        print(*mended, *(log[-3000:] for log in logs), sep="\n---\n")
    return all(verdicts.values())


def scale(asked):
    finished = {}
    for count in (1, 3):
        with ExitStack() as stack:
            fleet = Fleet(stack, asked, 1, count, 0)
            fleet.queue(asked.bugs)
            time.sleep(UNTIMED_SECONDS)
            before = fleet.statuses()["pr_open"]
            busy = psutil.cpu_percent(interval=TIMED_SECONDS)
            finished[count] = (statuses := fleet.statuses())["pr_open"] - before
            print(f"{count} at work: {finished[count]} runs, the cores {busy:.0f}% busy")
            print(f"  at the end: {dict(statuses)}", flush=True)
    ratio = finished[3] / finished[1]
    print(f"Three finish {ratio:.2f} times as many as one; the target is {TARGET}.")
    return ratio >= TARGET


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    trials = parser.add_subparsers(required=True)
    for trial, projects, seconds in ((chaos, 20, (1, 1)), (scale, 24, (5, 30))):
        options = trials.add_parser(trial.__name__)
        options.add_argument("--projects", type=int, default=projects)
        options.add_argument("--bugs", type=int, default=10, help="in each project")
        options.add_argument(
            "--model-seconds", type=float, nargs=2, default=seconds, help="a call's least and most"
        )
        options.add_argument("--forge", choices=BACK_ENDS, default="gitea", help="github is a fake")
        options.add_argument("--calm-seconds", type=float, default=20, help="between two harms")
        options.set_defaults(trial=trial)
    asked = parser.parse_args()
    return 0 if asked.trial(asked) else 1


if __name__ == "__main__":
    sys.exit(main())
