"""The `darner` command. Each subcommand imports what it needs when it runs, so help is quick."""

import gc
import io
import os
import sys

import typer

from darner.cli.check import check
from darner.cli.demo.command import demo
from darner.cli.doctor import doctor
from darner.cli.errors import errors
from darner.cli.fix import fix
from darner.cli.help import GroupedHelp, global_options
from darner.cli.init import init
from darner.cli.output import warn
from darner.cli.prove import prove
from darner.cli.service.aikido import aikido
from darner.cli.service.approvals import approvals, approve, ci, open_fix, publish, reject
from darner.cli.service.audit import audit
from darner.cli.service.backlog import backlog
from darner.cli.service.backup import backup, move, restore, rotate_key
from darner.cli.service.controls import budget, pause, resume
from darner.cli.service.deploy import deploy
from darner.cli.service.findings import findings
from darner.cli.service.forge import forge
from darner.cli.service.freezing import freeze, unfreeze
from darner.cli.service.issues import issues
from darner.cli.service.login import login, logout, whoami
from darner.cli.service.logs import logs
from darner.cli.service.mcp import mcp
from darner.cli.service.members import member
from darner.cli.service.model import model
from darner.cli.service.notifications import notify
from darner.cli.service.project import project
from darner.cli.service.repository import git
from darner.cli.service.review import review
from darner.cli.service.run_starts import runs
from darner.cli.service.runner import runner
from darner.cli.service.runners import runners
from darner.cli.service.runs import list_runs
from darner.cli.service.sarif import sarif
from darner.cli.service.scans import scans
from darner.cli.service.secrets import secrets
from darner.cli.service.sentry import sentry
from darner.cli.service.serve import serve
from darner.cli.service.settings import settings
from darner.cli.service.show import show
from darner.cli.service.slack import slack
from darner.cli.service.source_maps import sourcemaps
from darner.cli.service.stats import resources, stats
from darner.cli.service.switch import disable, enable, status
from darner.cli.service.tokens import token
from darner.cli.service.worker import worker
from darner.records.problem import Interrupted, Problem

FAULT = 70

app = typer.Typer(
    name="darner",
    cls=GroupedHelp,
    callback=global_options,
    help="Turn a production error into a fix that proves itself.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


app.command()(fix)
app.command()(prove)
app.command()(errors)
app.command()(demo)
app.command()(init)
app.command()(doctor)
app.add_typer(check, name="check")

app.command()(serve)
app.add_typer(project, name="project")
app.add_typer(git, name="git")
app.add_typer(secrets, name="secrets")
app.command()(status)
app.command()(enable)
app.command()(disable)
app.add_typer(settings, name="settings")
app.command()(pause)
app.command()(resume)
app.command()(freeze)
app.command()(unfreeze)
app.add_typer(budget, name="budget")
app.command()(backup)
app.command()(restore)
app.command()(rotate_key)
app.command()(move)
app.command()(login)
app.command()(logout)
app.command()(whoami)
app.add_typer(member, name="member")
app.add_typer(token, name="token")
app.add_typer(issues, name="issues")
app.add_typer(logs, name="logs")
app.add_typer(sourcemaps, name="sourcemaps")
app.command("list")(list_runs)
app.command()(show)
app.add_typer(runs, name="runs")
runs.command()(publish)
app.command()(approvals)
app.command()(approve)
app.command()(reject)
app.command("open")(open_fix)
app.command()(ci)
app.command()(backlog)
app.add_typer(deploy, name="deploy")
app.command()(stats)
app.command()(resources)
app.add_typer(forge, name="forge")
app.add_typer(sentry, name="sentry")
app.command()(audit)
app.command()(mcp)
app.add_typer(notify, name="notify")
app.add_typer(scans, name="scans")
app.command()(review)
app.add_typer(findings, name="findings")
app.add_typer(slack, name="slack")
app.add_typer(aikido, name="aikido")
app.add_typer(sarif, name="sarif")
app.add_typer(model, name="model")
app.command()(runner)
app.add_typer(runners, name="runners")
app.command()(worker)


def main() -> None:
    # Imports make many objects and no garbage, and the default collects every 700.
    gc.set_threshold(100_000)
    # httpx would load its own command line, and megabytes with it, unless that fails.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except Problem as problem:
        warn(str(problem))
        sys.exit(problem.exit_code)
    except Interrupted as stop:
        warn("Stopped.")
        sys.exit(stop.exit_code)
    except Exception as error:
        if os.environ.get("DARNER_DEBUG"):
            raise
        warn(f"Internal fault ({type(error).__name__}). Run with DARNER_DEBUG=1 to see the trace.")
        sys.exit(FAULT)
    finally:
        gc.freeze()  # Spares the exit a last search for garbage.
