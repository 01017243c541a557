"""Times each page of the web app over HTTP, on the large project of api_reads.py.

    python benchmarks/pages.py [--postgres] [--calls 20] [--only WORD]

Its 50 newest runs get a real result, with a diff of 400 lines; 30 of them wait for approval.
It exits with 1 if any page's 95th percentile is over 100 ms.
"""

import argparse
import html
import re
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import api_reads
import httpx
import psutil
from sqlalchemy import insert, select, update

from darner.cli.folders import cache_folder
from darner.projects.configuration import Configuration
from darner.projects.instance import open_instance
from darner.records.storing import to_document
from darner.records.times import DAY
from darner.runs.daily_costs import add_up_days
from darner.store.tables.issues import issues
from darner.store.tables.pull_requests import handovers
from darner.store.tables.runs import run_results, runs
from tests.kit import till
from tests.kit.handovers import handover
from tests.kit.postgres import running_postgres
from tests.kit.service import serving

TARGET_MS = 100


def add_results(instance):
    """The ids of a run with a result, and of the issue with the most events."""
    with instance.database.write() as connection:
        newest = select(runs.c.issue_id, runs.c.id).order_by(runs.c.created_at.desc()).limit(50)
        chosen = list(dict(connection.execute(newest).all()).values())
        for run_id in chosen:
            code = "".join(
                f"def total_{run_id[:8]}_{n}(item):\n    return {n}\n" for n in range(200)
            )
            result = handover(files=till.GOOD_PATCH | {"till/more.py": code}).result
            connection.execute(
                insert(run_results).values(run_id=run_id, result=to_document(result))
            )
        for run_id in chosen[:30]:
            waiting = {"status": "awaiting_approval", "failure_code": None}
            connection.execute(update(runs).filter_by(id=run_id).values(waiting))
            pending = {"approval": "pending", "expires_at": time.time() + DAY, "branch": "darner/x"}
            connection.execute(insert(handovers).values(run_id=run_id, **pending))
        opened = select(runs.c.id, runs.c.title).where(runs.c.pull_request_state != "none")
        published = opened.where(runs.c.id.not_in(chosen))
        connection.execute(insert(handovers).from_select(["run_id", "branch"], published))
        busiest = select(issues.c.id).order_by(issues.c.event_count.desc()).limit(1)
        return chosen[-1], connection.scalar(busiest)


def signed_in(service):
    http = httpx.Client(base_url=service.url, trust_env=False, timeout=60)
    link = service.announced["sign_in_link"]
    csrf = re.search(r'name="csrf" value="(\w+)"', http.get(link).text)[1]
    http.post("/login", data={"csrf": csrf, "code": link.partition("code=")[2]})
    return http


def paths(http, here, resource, issue, run):
    """Whatever the menus link to, and the heaviest forms of the lists."""
    menus = "".join(re.findall(r"<nav.*?</nav>", http.get(f"{here}/settings").text, re.S))
    yield from dict.fromkeys(map(html.unescape, re.findall(rf'href="({here}[^"]*)"', menus)))
    yield from (f"{here}?days=90", f"/runs/{run}", f"/runs/{run}/transcript")
    yield from (f"/issues/{issue}", f"/issues/{issue}/events.svg")
    for chosen in ("status=all&order=event_count.desc", "search=keyerror", "search=nowhere"):
        yield f"{here}/issues?{chosen}"
    for chosen in (
        *("status=completed", "category=bug&days=30", "order=issue_events.desc"),
        f"involved_resource_id={resource}&order=issue_events.desc",
    ):
        yield f"{here}/runs?{chosen}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--postgres", action="store_true", help="start one, in place of SQLite")
    parser.add_argument("--calls", type=int, default=20, help="of each page")
    parser.add_argument("--only", default="", help="only the paths that hold this")
    asked, worst = parser.parse_args(), 0
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "home"
        postgres = stack.enter_context(running_postgres()) if asked.postgres else None
        url = postgres and postgres.new_database()
        instance = open_instance(Configuration(home=home, cache=cache_folder(), database_url=url))
        project_id, resource, _, _ = api_reads.seed(instance)
        run, issue = add_results(instance)
        add_up_days(instance)  # As the worker does each hour.
        instance.database.close()
        service = stack.enter_context(serving(home, {"DARNER_DATABASE_URL": url or ""}))
        pids = [service.process.pid, *([postgres.pid] if postgres else [])]
        http, processes = signed_in(service), [*map(psutil.Process, pids)]
        while processes[0].cpu_percent(interval=2) > 15:  # The worker is still loading.
            pass
        print(f"{'median':>7}{'p95':>7}{'CPU':>7}  ms")
        for path in paths(http, f"/projects/{project_id}", resource, issue, run):
            if asked.only in path:
                figures = api_reads.measure(http, path, 0, asked.calls, processes)
                worst = max(worst, figures[1])
                name = re.sub(r"[0-9a-f-]{36}", "ID", path)
                print("".join(f"{figure:7.1f}" for figure in figures), "", name, flush=True)
    print(f"The slowest 95th percentile is {worst:.1f} ms; the target is {TARGET_MS}.")
    return int(worst > TARGET_MS)


if __name__ == "__main__":
    sys.exit(main())
