"""Reads the list of open issues, to learn which are new and which have new events."""

from dataclasses import asdict, dataclass

from sqlalchemy import Connection, insert, select

from darner.records.statuses import IssueStatus
from darner.records.times import DAY, MINUTE
from darner.sources.json_api import Failure
from darner.sources.sentry.answers import SentryIssue
from darner.sources.sentry.checking import note_events
from darner.sources.sentry.visit import Visit
from darner.store.tables.sentry import sentry_issues

MAX_PAGES = 5
# An event can be listed some time after it happened.
_OVERLAP_SECONDS = 10 * MINUTE


@dataclass(frozen=True)
class Bookmark:
    """A reading goes from the newest issue back to `floor`, over as many polls as that takes.

    An issue that jumps to the top meanwhile is later than `newest`, so the next reading has it.
    """

    floor: float = 0
    newest: float = 0
    cursor: str | None = None
    read_whole_at: float = 0

    def opened(self, now: float) -> "Bookmark":
        """Once a day the whole list is read, for events that came later than the overlap."""
        if self.cursor is None and now - self.read_whole_at >= DAY:
            return Bookmark(read_whole_at=now)
        return self

    def after(self, page: list[SentryIssue], cursor: str | None, now: float) -> "Bookmark":
        seen = [issue.last_seen_at for issue in page]
        newest = self.newest if self.cursor else min(max(seen, default=self.newest), now)
        if cursor not in (None, self.cursor) and min(seen, default=self.floor) >= self.floor:
            return Bookmark(self.floor, newest, cursor, self.read_whole_at)
        return Bookmark(newest - _OVERLAP_SECONDS, newest, None, self.read_whole_at)


def read_list(visit: Visit) -> None:
    bookmark = Bookmark(**visit.connected.bookmark).opened(visit.instance.now())
    for _ in range(MAX_PAGES):
        try:
            page, cursor = visit.there.open_issues(bookmark.cursor)
        except Failure as failure:
            if not (bookmark.cursor and failure.status in (400, 422)):
                raise
            # An upgrade there can void a cursor.
            bookmark = Bookmark(bookmark.floor, read_whole_at=bookmark.read_whole_at)
            continue
        bookmark = bookmark.after(page, cursor, visit.instance.now())
        with visit.write() as connection:
            _take_in(visit, connection, {issue.id: issue for issue in page if issue.is_error})
            visit.save_connection(connection, bookmark=asdict(bookmark))
        if bookmark.cursor is None:
            return
    visit.unfinished = True


def _take_in(visit: Visit, connection: Connection, listed: dict[str, SentryIssue]) -> None:
    saved = select(sentry_issues).where(visit.known(), sentry_issues.c.sentry_id.in_(listed))
    known = {row.sentry_id: row for row in connection.execute(saved)}
    for issue in listed.values():
        if not (row := known.get(issue.id)):
            new = insert(sentry_issues).values(
                **visit.link_key(issue.id),
                status=IssueStatus.OPEN,
                event_count=issue.event_count,
                last_seen_at=issue.last_seen_at,
                checked_at=visit.instance.now(),
                stale_since=visit.instance.now(),
            )
            connection.execute(new)
        elif row.status == IssueStatus.OPEN:
            note_events(visit, connection, row, issue)
        else:
            # A search can lag behind a change of status, so that is asked for again by id.
            visit.save(connection, issue.id, checked_at=0)
