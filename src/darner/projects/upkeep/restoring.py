"""Brings an instance back from an archive, in a state that repeats nothing by itself."""

import tempfile
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection, delete, func, select, update

from darner.projects.audit import DARNER, audit
from darner.projects.configuration import Configuration, mark_on_postgresql
from darner.projects.instance import DATABASE_FILE, KEY_FILE, alone_in, database_of, is_key_of
from darner.projects.instance_settings import keep_setting
from darner.projects.upkeep.backups import DUMP_FILE, unpack
from darner.projects.vault import save_key
from darner.records.problem import Problem
from darner.records.statuses import IN_PROGRESS
from darner.records.times import iso
from darner.store.backup import check_sqlite, loaded_postgresql
from darner.store.schema import upgrade
from darner.store.tables.forges import app_setups, forge_polls
from darner.store.tables.milestones import milestone_readers, milestones
from darner.store.tables.notifications import destinations, outbox
from darner.store.tables.projects import projects, sign_in_links
from darner.store.tables.pull_requests import pull_asks, pull_requests
from darner.store.tables.runs import runs
from darner.store.tables.slack import slack_mentions, slack_replies
from darner.store.tables.workers import workers


@dataclass(frozen=True)
class Restored:
    backed_up_at: str
    projects: int
    unfinished_runs: int


def restore(configuration: Configuration, file: Path) -> Restored:
    """It replaces nothing, and the database can be served only once it is whole and paused."""
    home = configuration.home
    with alone_in(home):
        if not configuration.database_url and any(home.glob(f"{DATABASE_FILE}*")):
            raise Problem(f"{home} holds a database already.", "Set DARNER_HOME to a new folder.")
        try:
            with tempfile.TemporaryDirectory(prefix=".darner-restore-", dir=home) as folder:
                made_at = unpack(file, Path(folder))
                return _install(configuration, Path(folder), made_at)
        except OSError as error:
            raise Problem(f"Cannot write to {home}: {error.strerror}.", "Check its disk.") from None


def _install(configuration: Configuration, folder: Path, made_at: float) -> Restored:
    key = (folder / KEY_FILE).read_bytes()
    _require_fit(configuration, key, is_dump=(folder / DUMP_FILE).exists())
    with closing(database_of(configuration.model_copy(update={"home": folder}))) as database:
        if database.is_sqlite:
            check_sqlite(database)
        dump = folder / DUMP_FILE
        with (
            database.write() if database.is_sqlite else loaded_postgresql(database, dump) as loaded
        ):
            upgrade(loaded)
            if not is_key_of(loaded, key):
                raise Problem("The archive's key does not open its database.", "Use another.")
            restored = _quieten(loaded, made_at, time.time())
            if not configuration.secret_key:
                save_key(configuration.home / KEY_FILE, key)
    if database.is_sqlite:
        (folder / DATABASE_FILE).rename(configuration.home / DATABASE_FILE)
    else:
        mark_on_postgresql(configuration.home)
    return restored


def _require_fit(configuration: Configuration, key: bytes, *, is_dump: bool) -> None:
    if is_dump and not configuration.database_url:
        raise Problem("The archive is of PostgreSQL.", "Set DARNER_DATABASE_URL to an empty one.")
    if configuration.database_url and not is_dump:
        raise Problem(
            "The archive is of SQLite.",
            "Restore it without DARNER_DATABASE_URL, then run `darner move` with it.",
        )
    given, file = configuration.secret_key, configuration.home / KEY_FILE
    if given and given.get_secret_value().encode().strip() != key.strip():
        raise Problem("DARNER_SECRET_KEY is not the archive's key.", "Unset it.")
    if not given and file.exists() and file.read_bytes().strip() != key.strip():
        raise Problem(f"{file} is not the archive's key.", "Set DARNER_HOME to a new folder.")


def _quieten(connection: Connection, made_at: float, now: float) -> Restored:
    """What was about to happen at the backup has most likely happened since."""
    keep_setting(connection, "paused", True)
    last_placed = select(func.coalesce(func.max(milestones.c.position), 0)).scalar_subquery()
    behind = milestone_readers.c.position < last_placed
    for statement in (
        # A pause does not hold messages.
        update(milestones).filter_by(position=None).values(position=0),
        update(milestone_readers).where(behind).values(position=last_placed),
        delete(outbox),
        update(destinations).values(message=None, next_send_at=None, leased_until=None),
        update(slack_mentions).values(due_at=None, sealed_message=None),
        update(slack_replies).values(due_at=None),
        # From the old cursor, every request made on the forge since would be served again.
        delete(forge_polls),
        update(pull_asks).values(taken=True),
        # No poll will tell that one was merged or closed meanwhile.
        update(pull_requests).filter_by(state="open").values(next_check_at=now, leased_until=None),
        # These work once.
        delete(sign_in_links),
        delete(app_setups),
        delete(workers),
    ):
        connection.execute(statement)
    audit(connection, DARNER, "instance.restore", now, target=iso(made_at))
    counts = (
        select(func.count()).select_from(projects),
        select(func.count()).where(runs.c.status.in_(IN_PROGRESS)),
    )
    return Restored(iso(made_at), *(connection.execute(one).scalar_one() for one in counts))
