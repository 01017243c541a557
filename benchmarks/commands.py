"""Times the commands that call a server, the start of each process, and a few local commands.

    python benchmarks/commands.py [--postgres] [--times 1] [--keep DIR] [--calls 2] [--only RE]

The large project has the sizes in `filling.py`, and the small one a hundredth of them. Each figure
is the least of its calls, in ms. CPU is the command's own, without the server's. `own_time.py`,
`read_logs.py` and the two `check_` scripts time the other commands.
"""

import os
import re
import resource
import shlex
import sys
import tempfile
import time
from argparse import Namespace
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from subprocess import PIPE, Popen

import psutil
from filled import options, served

sys.path.insert(0, str(Path(__file__).parent.parent))

from darner.cli.folders import cache_folder
from tests.kit import till
from tests.kit.command import DARNER, darner
from tests.kit.model_server import model_server
from tests.kit.postgres import running_postgres
from tests.kit.repos import commit, make_repo
from tests.kit.service import serving

# Each can be repeated, and reads its input from stdin.
COMMANDS = {
    **dict.fromkeys(
        (
            *("whoami", "status", "settings", "budget", "backlog", "stats", "resources"),
            *("list", "approvals", "audit", "issues list", "deploy list", "scans list"),
            *("findings list", "sarif list", "secrets list", "token list", "project show"),
            *("sentry status", "model show", "show {run_id}", "show {run_id} --transcript"),
            *("issues show {issue_id:.8}", "scans show {scan_id}", "findings list 1"),
            *("settings set --max-files 30", "budget set --day 30", "issues resolve {issue_id}"),
            f"deploy report --resource part-0 --commit {'a' * 40}",
        ),
        "",
    ),
    "secrets set KEY": "correct-horse-battery",
    "logs send - --resource part-0": till.TRACEBACK,
}
numbers = count()


def cpu_of_children():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def run(*arguments, **given):
    """Its elapsed time and its CPU time."""
    started, before = time.perf_counter(), cpu_of_children()
    done = darner(*arguments, **given)
    assert done.code == 0, (arguments, done.err)
    return time.perf_counter() - started, cpu_of_children() - before


def least(measure, calls):
    return [1000 * min(kind) for kind in zip(*(measure() for _ in range(calls)), strict=True)]


def print_row(name, *cells):
    shown = (f"{cell:>11}" if isinstance(cell, str) else f"{cell:11.0f}" for cell in cells)
    print(f"{name[:36]:36}{''.join(shown)}", flush=True)


def time_service(asked, folder):
    rows = {line: [] for line in COMMANDS if re.search(asked.only, line)}
    sizes = (asked.times / 100, [[]]), (asked.times, [[], ["--json"]])
    for times, forms in sizes if rows else ():
        with served(Namespace(**vars(asked) | {"times": times})) as filled:
            given = {"cwd": folder, "env": {"DARNER_HOME": str(filled.service.home)}}
            for line, row in rows.items():
                words = shlex.split(line.format(**filled.ids))
                for form in forms:
                    call = partial(run, *words, *form, stdin=COMMANDS[line], **given)
                    row.append(least(call, asked.calls))
    print_row("", "small", "large", "--json", "CPU")
    for line, row in rows.items():
        name = re.sub(r"\{.*?\}| --(resource|commit) \S+", lambda m: "" if m[1] else "ID", line)
        print_row(name, *(elapsed for elapsed, _ in row), min(cpu for _, cpu in row))


def start(*arguments, env):
    """The elapsed time and the CPU time until it says that it is ready."""
    started = time.perf_counter()
    with Popen([DARNER, *arguments, "--json"], env=os.environ | env, stdout=PIPE) as process:
        try:
            assert process.stdout.readline(), arguments
            return time.perf_counter() - started, sum(psutil.Process(process.pid).cpu_times()[:4])
        finally:
            process.kill()


@contextmanager
def processes(folder):
    def new_home():
        return {"DARNER_HOME": str(folder / f"home-{next(numbers)}")}

    with running_postgres() as postgres, serving(folder / "runners") as service:
        used, serve = new_home(), partial(start, "serve", "--port", "0")
        shared = new_home() | {"DARNER_DATABASE_URL": postgres.new_database()}
        serve(env=used), serve(env=shared)
        token = service.darner("runners", "add", "one", "--json").json["token"]
        archive = folder / "backup.tar"
        run("backup", archive, env=used)
        yield {
            "serve, the first time": lambda: serve(env=new_home()),
            "serve, again": partial(serve, env=used),
            "serve --no-worker": partial(serve, "--no-worker", env=shared),
            "worker": partial(start, "worker", env=shared | {"DARNER_PUBLIC_URL": service.url}),
            "runner": partial(start, "runner", service.url, env={"DARNER_RUNNER_TOKEN": token}),
            "backup, of a new instance": lambda: run(
                "backup", folder / f"{next(numbers)}.tar", env=used
            ),
            "restore": lambda: run("restore", archive, env=new_home()),
            "rotate-key": partial(run, "rotate-key", env=used),
        }


def _answer(request):
    """Whichever tool closes the conversation, with nothing found."""
    name = request["tools"][-1]["function"]["name"]
    arguments = {"ready": True} if name == "ready" else {"findings": []}
    return {"tool_calls": [{"name": name, "arguments": arguments}]}


@contextmanager
def local_commands(folder):
    repo = make_repo(folder / "till", till.FILES)
    commit(repo, {"till/cart.py": till.FIXED_CART})
    with model_server(_answer) as model:
        here = partial(run, cwd=repo, env={"DARNER_MODEL_URL": model.url})
        yield {
            "--version": partial(here, "--version"),
            "init": partial(here, "init", "--force"),
            "doctor": partial(here, "doctor"),
            "review --base": partial(here, "review", "--base", "HEAD^"),
        }


def main():
    asked = options(__doc__, calls=2)
    # Python keeps compiled code on a user's machine. All homes share the compiled secret rules.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["DARNER_CACHE"] = str(cache_folder())
    with tempfile.TemporaryDirectory() as scratch:
        time_service(asked, Path(scratch))
        print_row("", "elapsed", "CPU")
        for prepare in (processes, local_commands):
            with prepare(Path(scratch)) as measures:
                for name, measure in measures.items():
                    if re.search(asked.only, name):
                        print_row(name, *least(measure, asked.calls))


if __name__ == "__main__":
    main()
