"""One installation of the service: its folder, database, key and clock."""

import fcntl
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sqlalchemy import URL, Connection

from darner.projects.configuration import Configuration, mark_on_postgresql, postgresql_mark
from darner.projects.instance_settings import keep_setting, setting
from darner.projects.vault import Vault, key_in
from darner.records.problem import Problem
from darner.records.refusals import Unavailable
from darner.store.database import Database, upsert
from darner.store.locks import Lock, wait_for_turn_to_end
from darner.store.schema import is_migrated, migrate
from darner.store.tables.projects import instance_settings

DATABASE_FILE = "darner.db"
KEY_FILE = "secret.key"
# Where a rotation keeps the new key until the database is under it.
NEXT_KEY_FILE = "secret.key.next"
_KEY_CHECK = "key_check"


@dataclass(frozen=True, eq=False)
class Instance:
    configuration: Configuration
    database: Database
    vault: Vault
    now: Callable[[], float] = time.time

    @property
    def url(self) -> str:
        return self.configuration.public_url.rstrip("/")


def open_instance(configuration: Configuration, now: Callable[[], float] = time.time) -> Instance:
    """Makes what is missing, and migrates the database."""
    configuration.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not configuration.database_url:
        (configuration.home / DATABASE_FILE).touch(mode=0o600)
    database = database_of(configuration)
    try:
        if not database.is_sqlite:
            _refuse_second_instance(configuration.home, database)
        migrate(database)
        with database.write() as connection:
            vault = Vault(key := fitting_key(connection, configuration))
            check = upsert(connection, instance_settings).values(
                name=_KEY_CHECK, value=vault.seal("")
            )
            connection.execute(check.on_conflict_do_nothing())
            # Another server may have been first, with a key of its own.
            fitting_key(connection, configuration)
        if not database.is_sqlite:
            mark_on_postgresql(configuration.home)
            database.admit = partial(_require_same_key, key)
    except BaseException:
        database.close()
        raise
    return Instance(configuration, database, vault, now)


def _refuse_second_instance(home: Path, database: Database) -> None:
    """A mistyped address would else give an empty darner, to which no event's key is known."""
    with database.read() as connection:
        if is_migrated(connection):
            return
    if mark := postgresql_mark(home):
        raise Problem(
            f"darner has never used this database, and {home} has been used with another.",
            f"Check DARNER_DATABASE_URL, or run `darner restore`. To begin anew, delete {mark}.",
        )
    if (home / DATABASE_FILE).exists():
        raise Problem(
            f"darner has never used this database, and {home} holds one in SQLite.",
            "Run `darner move`. To begin anew, set DARNER_HOME to a new folder.",
        )


def _require_same_key(key: bytes, connection: Connection) -> None:
    """A rotation can't see a darner that has no connection, as after PostgreSQL restarts.

    What that one went on to seal with the old key could never be opened.
    """
    wait_for_turn_to_end(connection, Lock.SECRET_KEY)
    if not is_key_of(connection, key):
        raise Unavailable(
            "The secret key was changed while this darner was running.",
            "Restart it with the new key.",
        )


def database_of(configuration: Configuration) -> Database:
    if configuration.database_url:
        return Database(configuration.database_url.get_secret_value())
    return Database(URL.create("sqlite", database=str(configuration.home / DATABASE_FILE)))


@contextmanager
def alone_in(home: Path) -> Iterator[None]:
    """One server, worker or repair has a folder at a time."""
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = (home / "serve.lock").open("w")
    except OSError as error:
        raise Problem(f"Cannot use {home}: {error.strerror}.", "Set DARNER_HOME.") from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Problem(f"darner already serves from {home}.", "Stop that one first.") from None
        yield


@contextmanager
def used_database(configuration: Configuration) -> Iterator[Database]:
    """One that darner has served from. It is neither made nor migrated."""
    if not (configuration.database_url or (configuration.home / DATABASE_FILE).exists()):
        raise Problem(
            f"There is no database in {configuration.home}.",
            "Set DARNER_HOME and DARNER_DATABASE_URL as they are for the server.",
        )
    with closing(database_of(configuration)) as database:
        with database.read() as connection:
            if not is_migrated(connection):
                raise Problem("darner has never used this database.", "Check its address.")
        yield database


@contextmanager
def stopped_database(configuration: Configuration) -> Iterator[Database]:
    """The same, while nothing serves from the folder."""
    with used_database(configuration) as database, alone_in(configuration.home):
        yield database


def fitting_key(connection: Connection, configuration: Configuration) -> bytes:
    """The key that the database was written with. Only a new database gets a new one."""
    check = setting(connection, _KEY_CHECK)
    given, file = configuration.secret_key, configuration.home / KEY_FILE
    if not given:
        # The last step of a rotation, which may have been cut off after its commit.
        with suppress(FileNotFoundError):
            if is_key_of(connection, (configuration.home / NEXT_KEY_FILE).read_bytes()):
                (configuration.home / NEXT_KEY_FILE).replace(file)
    if check and not (given or file.exists()):
        raise Problem(
            f"The database has a secret key, and {file} is missing.",
            "Restore it from a backup, or set DARNER_SECRET_KEY to it.",
        )
    key = given.get_secret_value().encode() if given else key_in(file)
    if check:
        Vault(key).open(check)
    return key


def is_key_of(connection: Connection, key: bytes) -> bool:
    check = setting(connection, _KEY_CHECK)
    try:
        Vault(key).open(check or "")
    except Problem:
        return False
    return True


def save_key_check(connection: Connection, vault: Vault) -> None:
    keep_setting(connection, _KEY_CHECK, vault.seal(""))
