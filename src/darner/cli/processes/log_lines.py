"""The service's own log on stderr, as text or JSON, with no secret or terminal escape in it."""

import json
import logging
import os
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from darner.cli.terminal.output import printable
from darner.records.log_subject import logged_run
from darner.records.problem import Problem
from darner.redaction.environment import secret_values
from darner.redaction.redactor import Redactor

if TYPE_CHECKING:
    from darner.projects.instance import Instance

_FORMATS = ("text", "json")
_LEVELS = ("info", "debug", "warning", "error")
_OUTAGE_SECONDS = 30


def start_logging(cache: Path, instance: "Instance | None" = None) -> None:
    """With an instance, its stored secrets are hidden too, and a run's lines name its project."""
    handler = logging.StreamHandler()
    handler.setFormatter(LogLines(_chosen("DARNER_LOG_FORMAT", _FORMATS), cache, instance))
    level = logging.getLevelNamesMapping()[_chosen("DARNER_LOG_LEVEL", _LEVELS).upper()]
    # Below a warning, libraries log addresses and bodies.
    logging.basicConfig(handlers=[handler], level=max(level, logging.WARNING), force=True)
    logging.getLogger("darner").setLevel(level)
    # DBOS prints by itself unless it finds a handler.
    logging.getLogger("dbos").handlers = [logging.NullHandler()]
    logging.captureWarnings(True)
    threading.excepthook = _log_uncaught
    if instance:
        instance.database.on_no_connection = _Outages().note


class _Outages:
    """Every request meets the same outage, and strangers are not told its cause."""

    def __init__(self) -> None:
        self._quiet_until = 0.0

    def note(self, outage: Problem) -> None:
        if time.monotonic() >= self._quiet_until:
            self._quiet_until = time.monotonic() + _OUTAGE_SECONDS
            logging.getLogger(__name__).error("%s", outage)


class LogLines(logging.Formatter):
    def __init__(self, form: str, cache: Path, instance: "Instance | None") -> None:
        super().__init__()
        self._form, self._cache, self._instance = form, cache, instance
        # None is ever forgotten: one that was just replaced may still work.
        self._secrets = set(secret_values(os.environ))
        self._redactor = Redactor(self._secrets, cache=cache)
        self._stamps: dict[str, str | None] = {}
        self._read_after = 0.0

    def format(self, record: logging.LogRecord) -> str:
        about = {"run_id": run_id} if (run_id := logged_run.get()) else {}
        about |= self._read_database(run_id)
        message = printable(self._redactor.text(super().format(record)))
        when = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        if self._form == "json":
            head = {"time": when, "level": record.levelname.lower(), "logger": record.name}
            return json.dumps(head | about | {"message": message})
        # Every line has the start, so none can pass for another record.
        start = " ".join([when, record.levelname, *map("=".join, about.items())])
        return "\n".join(f"{printable(start)} {line}" for line in message.splitlines() or [""])

    def _read_database(self, run_id: str | None) -> dict[str, str]:
        """Learns any new secret, and gives the run's project."""
        if self._instance is None or time.monotonic() < self._read_after:
            return {}
        # A runner has no database, and loads none of this.
        from darner.projects.projects import project_of_run
        from darner.projects.secret_stamps import secret_stamps
        from darner.projects.secrets import known_secrets

        # Set first: a read that fails may log, and an outage must not hold up every line.
        self._read_after = time.monotonic() + _OUTAGE_SECONDS
        with suppress(Problem):
            with self._instance.database.read() as connection:
                stamps = secret_stamps(connection)
                project = project_of_run(connection, run_id) if run_id else None
            changed = [one for one, _ in stamps.items() - self._stamps.items()]
            # With no project, nothing stamps a change of the instance's own credentials.
            if owners := changed if stamps else [""]:
                self._secrets.update(*(known_secrets(self._instance, one) for one in owners))
                self._redactor = Redactor(self._secrets, cache=self._cache)
            self._stamps, self._read_after = stamps, 0
            return {"project": project} if project else {}
        return {}


def _chosen(variable: str, choices: tuple[str, ...]) -> str:
    """The first is the default."""
    if (value := os.environ.get(variable, "").strip().lower() or choices[0]) not in choices:
        raise Problem(f"{variable} is not valid.", f"Use one of {', '.join(choices)}.")
    return value


def _log_uncaught(ended: threading.ExceptHookArgs) -> None:
    logging.getLogger("darner").error("A thread hit a fault", exc_info=ended.exc_value)
