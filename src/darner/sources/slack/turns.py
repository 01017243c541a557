"""Turns at a mention or a reply. A row is claimed by putting off its time, so one worker has it."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, Select, Table, select, update

from darner.projects.instance import Instance
from darner.records.problem import Problem
from darner.records.times import DAY, MINUTE
from darner.sources.slack.channels import note_error
from darner.sources.slack.web_api import SlackError
from darner.sources.slack.workspaces import change_workspace
from darner.store.tables.slack import slack_mentions, slack_workspaces

AnyRow = Row[*tuple[Any, ...]]

# A turn that is cut off is taken again after this long.
LEASE_SECONDS = 2 * MINUTE
TRIED_FOR = DAY
_LONGEST_PAUSE = 15 * MINUTE
_AT_ONCE = 20

_log = logging.getLogger(__name__)


class _Overtaken(Exception):
    """The turn outlasted its lease, and another worker has the row."""


@dataclass(frozen=True)
class Turn:
    """`row` is the table's: the mention itself, or a reply to it."""

    instance: Instance
    table: Table
    row: AnyRow
    mention: AnyRow
    workspace: AnyRow

    @contextmanager
    def ending(self, due_at: float | None = None) -> Iterator[Connection]:
        """The transaction that records what came of it."""
        held = update(self.table).filter_by(id=self.row.id, tries=self.row.tries)
        with self.instance.database.write() as connection:
            if not connection.execute(held.values(due_at=due_at)).rowcount:
                raise _Overtaken
            yield connection


def take_turns(
    instance: Instance,
    table: Table,
    queue: Select[*tuple[Any, ...]],
    work: Callable[[Turn], None],
    give_up: Callable[[Connection, Turn], None] = lambda *_: None,
) -> None:
    """`queue` selects the table's ids and their mentions', in order, of rows that may go."""
    for _ in range(_AT_ONCE):
        if not (turn := _claim(instance, table, queue)):
            return
        try:
            work(turn)
        except _Overtaken:
            continue
        except Exception as fault:
            with suppress(_Overtaken):
                _after_failure(turn, fault, give_up)


def _claim(instance: Instance, table: Table, queue: Select[*tuple[Any, ...]]) -> Turn | None:
    now = instance.now()
    is_due = table.c.due_at <= now
    unpaused = select(slack_workspaces.c.id).where(slack_workspaces.c.paused_until <= now)
    first = queue.where(is_due, slack_mentions.c.workspace_id.in_(unpaused)).limit(1)
    with instance.database.read() as connection:
        if (found := connection.execute(first).first()) is None:
            return None
        mention = connection.execute(select(slack_mentions).filter_by(id=found[1])).one()
        its_workspace = select(slack_workspaces).filter_by(id=mention.workspace_id)
        workspace = connection.execute(its_workspace).one()
    lease = update(table).filter_by(id=found[0]).where(is_due).returning(table)
    with instance.database.write() as connection:
        taken = lease.values(due_at=now + LEASE_SECONDS, tries=table.c.tries + 1)
        row = connection.execute(taken).first()
    return Turn(instance, table, row, mention, workspace) if row else None


def _after_failure(
    turn: Turn, fault: Exception, give_up: Callable[[Connection, Turn], None]
) -> None:
    now, error = turn.instance.now(), fault if isinstance(fault, SlackError) else None
    channel_id, is_fault = turn.mention.channel_id, not isinstance(fault, Problem)
    _log.warning("Cannot answer in Slack's channel %s: %s", channel_id, fault, exc_info=is_fault)
    if (error and not error.may_pass) or now > turn.row.queued_at + TRIED_FOR:
        with turn.ending() as connection:
            give_up(connection, turn)
            note_error(connection, channel_id, str(error or "darner failed. See its log."))
        return
    wait = error.wait if error else 0
    with turn.ending(now + (wait or min(2**turn.row.tries, _LONGEST_PAUSE))) as connection:
        if error:
            pause = {"paused_until": now + wait} if wait else {}
            change_workspace(connection, turn.workspace.id, last_error=str(error), **pause)
