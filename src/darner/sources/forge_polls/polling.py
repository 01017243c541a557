"""When each repository is polled, and how far it has been read."""

import logging
import threading
from dataclasses import dataclass

from sqlalchemy import Connection, delete, select, update

from darner.projects.forge.accounts import forge_of
from darner.projects.forge.linking import Trouble, check_link, note_trouble
from darner.projects.instance import Instance
from darner.projects.links import Link, link_of
from darner.records.problem import Problem
from darner.records.times import MINUTE
from darner.sources.forge.handled import forget_old
from darner.sources.forge.pauses import POLL_SECONDS, pause_after
from darner.sources.forge_polls.deployments import poll_deployments
from darner.sources.forge_polls.listening import handle_all
from darner.store.database import upsert
from darner.store.tables.forges import forge_polls, handled_happenings
from darner.store.tables.projects import projects, repository_links

# Reading an App's installation is never free, so permissions are read less often.
CHECK_SECONDS = 10 * MINUTE

_log = logging.getLogger(__name__)
_under_way: set[str] = set()


@dataclass(frozen=True)
class _Watch:
    """A cursor holds only while these stand, so nothing from before them is acted on."""

    project_id: str
    identity: str
    enabled_at: float | None


def poll_forges(instance: Instance) -> list[threading.Thread]:
    """Periodic: starts each poll that is due in a thread of its own, and waits for none."""
    now = instance.now()
    with instance.database.read() as connection:
        wanted = _wanted(connection)
        rows = connection.execute(select(*forge_polls.c[(*_Watch.__match_args__, "next_at")]))
        known = {_Watch(*row[:-1]): row.next_at for row in rows}
    due = [w for w in wanted if known.get(w, now) <= now and w.project_id not in _under_way]
    if not due and known.keys() <= wanted:
        return []
    with instance.database.write() as connection:
        for ended in known.keys() - wanted:
            connection.execute(delete(forge_polls).filter_by(**vars(ended)))
            connection.execute(delete(handled_happenings).filter_by(project_id=ended.project_id))
        taken = [watch for watch in due if _take_turn(connection, watch, now)]
    threads = [threading.Thread(target=_poll, args=(instance, w), daemon=True) for w in taken]
    for watch, thread in zip(taken, threads, strict=True):
        _under_way.add(watch.project_id)
        thread.start()
    return threads


def _wanted(connection: Connection) -> set[_Watch]:
    """The projects that are on for the repository that a forge links them to."""
    links = repository_links.c
    linked = select(links.identity, *projects.c["id", "settings", "enabled_at", "enabled_for"])
    rows = connection.execute(linked.join(projects).where(links.forge_account_id.is_not(None)))
    return {
        _Watch(row.id, row.identity, row.enabled_at)
        for row in rows
        if row.settings.get("enabled") and row.enabled_for in (None, row.identity)
    }


def _take_turn(connection: Connection, watch: _Watch, now: float) -> bool:
    """The next time is set first, so a webhook that comes during the poll brings another."""
    later = {"next_at": now + POLL_SECONDS}
    turn = upsert(connection, forge_polls).values(vars(watch) | later)
    turn = turn.on_conflict_do_update(
        index_elements=["project_id"], set_=later, where=forge_polls.c.next_at <= now
    )
    return connection.scalar(turn.returning(forge_polls.c.project_id)) is not None


def _poll(instance: Instance, watch: _Watch) -> None:
    try:
        with instance.database.read() as connection:
            link = link_of(connection, watch.project_id)
            row = connection.execute(select(forge_polls).filter_by(**vars(watch))).first()
        if not (row and link and link.identity == watch.identity):
            return
        try:
            # After a failure, the check is what clears the project's blocker.
            _read(instance, watch, link, row.cursor, 0 if row.failures else row.checked_at)
            if row.deployments_at <= instance.now():
                _read_deployments(instance, watch, link)
        except Exception as failure:
            _back_off(instance, watch, link, row.failures + 1, failure)
    except Problem as problem:
        _log.error("A poll could not be recorded: %s", problem)
    finally:
        _under_way.discard(watch.project_id)


def _read(
    instance: Instance, watch: _Watch, link: Link, cursor: str | None, checked_at: float
) -> None:
    if (forge := forge_of(instance, link)) is None:
        return
    happenings, next_cursor = forge.activity(cursor)
    is_check_due = instance.now() >= checked_at + CHECK_SECONDS
    if happenings:
        handle_all(instance, forge, link, happenings)
    with instance.database.write() as connection:
        own = update(forge_polls).filter_by(**vars(watch))
        connection.execute(own.values(cursor=next_cursor))
        forget_old(connection, watch.project_id, instance.now())
    if is_check_due:
        check_link(instance, forge, link)
        with instance.database.write() as connection:
            connection.execute(own.values(failures=0, checked_at=instance.now()))


def _read_deployments(instance: Instance, watch: _Watch, link: Link) -> None:
    if (forge := forge_of(instance, link)) and not poll_deployments(instance, forge, link):
        with instance.database.write() as connection:
            own = update(forge_polls).filter_by(**vars(watch))
            connection.execute(own.values(deployments_at=instance.now() + CHECK_SECONDS))


def _back_off(
    instance: Instance, watch: _Watch, link: Link, failures: int, failure: Exception
) -> None:
    if failures == 1:
        is_fault = not isinstance(failure, Problem)
        _log.warning("Cannot poll %s: %s", link.full_name, failure, exc_info=is_fault)
    if isinstance(failure, Trouble):
        note_trouble(instance, link, failure)
    later = {"failures": failures, "next_at": instance.now() + pause_after(failures, failure)}
    with instance.database.write() as connection:
        connection.execute(update(forge_polls).filter_by(**vars(watch)).values(later))
