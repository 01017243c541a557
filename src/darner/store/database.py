"""Connections to SQLite or PostgreSQL, which the rest of darner uses alike."""

import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import Any

from sqlalchemy import (
    ARRAY,
    URL,
    ColumnElement,
    Connection,
    FromClause,
    Row,
    Table,
    any_,
    bindparam,
    create_engine,
    event,
    exc,
    literal,
    make_url,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.dialects.sqlite.base import SQLiteCompiler
from sqlalchemy.engine.interfaces import DBAPIConnection

from darner.records.problem import Problem
from darner.records.refusals import Unavailable

AnyRow = Row[*tuple[Any, ...]]
# What PostgreSQL lists darner's connections as.
APPLICATION = "darner"

_WAIT_SECONDS = 10


class Unreachable(Unavailable):
    """PostgreSQL took no connection. The cause names its address, and may name its user."""


class Database:
    """A failure of the database itself, such as a full disk, is raised as `Unavailable`.

    `admit` is given each connection before its first use, and refuses it by raising.
    `on_no_connection` is told why none could be had.
    """

    admit: Callable[[Connection], None] | None = None
    on_no_connection: Callable[[Unavailable], None] | None = None

    def __init__(self, url: str | URL) -> None:
        self.url = _with_driver(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        for_postgresql = {"connect_timeout": _WAIT_SECONDS, "application_name": APPLICATION}
        self._engine = create_engine(
            self.url,
            connect_args={"timeout": _WAIT_SECONDS} if self.is_sqlite else for_postgresql,
            pool_size=8,
            max_overflow=32,
            pool_timeout=_WAIT_SECONDS,
            pool_use_lifo=True,
            pool_pre_ping=not self.is_sqlite,
            hide_parameters=True,
        )
        # SQLite makes a second writer sleep and retry; a lock hands over at once.
        self._writer: AbstractContextManager[Any] = nullcontext()
        if self.is_sqlite:
            self._writer = threading.RLock()
            event.listen(self._engine, "connect", _prepare_sqlite)
            self._engine.dialect.statement_compiler = _HintingCompiler
        else:
            event.listen(self._engine, "connect", _prepare_postgresql)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent snapshot."""
        with _failures(), self._connect() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction, on disk when the block ends. Keep it short, and never nest two.

        On PostgreSQL others run beside it: lock the row that a decision rests on.
        """
        with _failures(), self._writer, self._connect() as connection, connection.begin():
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        with ExitStack() as stack:
            try:
                with _failures():
                    connection = stack.enter_context(self._engine.connect())
                    self._admit_once(connection)
            except Unavailable as outage:
                if self.on_no_connection:
                    self.on_no_connection(outage)
                raise
            yield connection

    def _admit_once(self, connection: Connection) -> None:
        # SQLAlchemy empties `info` when it connects anew.
        if self.admit and not connection.info.get("is_admitted"):
            with connection.begin():
                self.admit(connection)
            connection.info["is_admitted"] = True


def upsert(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An insert that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def put(connection: Connection, table: Table, **row: Any) -> None:
    """Adds the row. Where its primary key is taken, it sets the other columns that are given."""
    rest = {name: value for name, value in row.items() if not table.c[name].primary_key}
    new = upsert(connection, table).values(row)
    connection.execute(new.on_conflict_do_update(index_elements=[*table.primary_key], set_=rest))


def among(
    connection: Connection, column: ColumnElement[str], ids: Iterable[str]
) -> ColumnElement[bool]:
    """`in_`, for many ids. psycopg takes a millisecond to read a hundred placeholders."""
    if connection.dialect.name == "sqlite":
        return column.in_(bindparam(None, list(ids), column.type, expanding=True))
    return column == any_(literal(list(ids), ARRAY(column.type)))


class _HintingCompiler(SQLiteCompiler):
    """Lets `with_hint` say INDEXED BY. SQLite keeps no statistics to choose an index by."""

    def get_from_hint_text(self, table: FromClause, text: str | None) -> str | None:
        return text


def _with_driver(address: str | URL) -> URL:
    remedy = "Write it as postgresql://USER:PASSWORD@HOST/NAME, or unset it to use SQLite."
    try:
        url = make_url(address)
    except (exc.ArgumentError, ValueError):
        raise Problem("The database's address is not a URL.", remedy) from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite":
        raise Problem(f"darner cannot use a {url.get_backend_name()} database.", remedy)
    return url


def _prepare_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    # The driver would begin a transaction only at the first write, after what it rests on is read.
    connection.isolation_level = None
    # Setting this takes the write lock, which a reader must not wait for.
    if connection.execute("PRAGMA page_count").fetchone() == (0,):
        connection.execute("PRAGMA auto_vacuum = INCREMENTAL")
    for pragma in (
        "journal_mode = WAL",
        "synchronous = FULL",
        "foreign_keys = ON",
        f"journal_size_limit = {64 * 2**20}",
    ):
        connection.execute(f"PRAGMA {pragma}")


def _prepare_postgresql(connection: DBAPIConnection, _record: object) -> None:
    """Its defaults suit spinning disks and long queries. A server's own setting stands.

    With them it reads a table of 20,000 rows to find 100, and compiles a query that runs once.
    """
    connection.cursor().execute(
        "SELECT set_config(name, wanted, false) FROM pg_settings"
        " JOIN (VALUES ('random_page_cost', '1.1'), ('jit', 'off')) AS own (name, wanted)"
        " USING (name) WHERE source = 'default'"
    )
    connection.commit()


@contextmanager
def _failures() -> Iterator[None]:
    try:
        yield
    except (exc.DBAPIError, exc.TimeoutError) as error:
        if isinstance(error, exc.IntegrityError | exc.ProgrammingError | exc.DataError):
            raise
        said = str(getattr(error, "orig", "every connection is busy")).partition("\n")[0]
        is_postgresql = isinstance(error, exc.DBAPIError) and not isinstance(
            error.orig, sqlite3.Error
        )
        has_no_statement = getattr(error, "statement", None) is None
        raise (Unreachable if is_postgresql and has_no_statement else Unavailable)(
            f"The database cannot be used: {said}.",
            "Check its disk and its server, then try again.",
            retry_after=5,
        ) from error
