"""One poll: takes Aikido's new issues, and follows those that it has closed or opened again."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection, select

from darner.issues.lookup import find_issue
from darner.issues.state import set_status
from darner.issues.told import Novelty, Recorded, Told
from darner.projects.audit import Actor, audit
from darner.projects.instance import Instance
from darner.projects.links import Link
from darner.projects.projects import lock_project
from darner.records.failures import FailureCode
from darner.records.finding import rank
from darner.records.statuses import IN_PROGRESS, Channel, IssueStatus
from darner.runs.cancelling import cancel_runs
from darner.runs.eligibility import AUTOMATIC
from darner.runs.starting import start_told
from darner.sources.scanners.aikido.answers import AikidoIssue
from darner.sources.scanners.aikido.client import Advice, Aikido
from darner.sources.scanners.aikido.connections import Connected
from darner.sources.scanners.aikido.rules import CODE, finding_of, set_aside
from darner.sources.scanners.fates import Fate
from darner.sources.scanners.placing import check_out
from darner.sources.scanners.taking import take, telling
from darner.store.database import upsert
from darner.store.tables.runs import runs
from darner.store.tables.scanners import aikido_connections, aikido_issues

# Each group's advice costs a call.
GROUPS_AT_ONCE = 4
# Intake waits while they are recorded.
ISSUES_AT_ONCE = 50
_AIKIDO = Actor("Aikido")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Poll:
    instance: Instance
    connected: Connected
    link: Link
    aikido: Aikido

    def run(self) -> bool:
        """Whether it left new issues for the next poll."""
        bound = self.connected
        with self.instance.database.read() as connection:
            own = select(aikido_issues).filter_by(connection_id=bound.id)
            seen = {row.aikido_id: row for row in connection.execute(own)}
        listed = self.aikido.issues(bound.repository_id, "open")
        opened = {number: one for number, one in listed.items() if one.status == "open"}
        followed = {number: row for number, row in seen.items() if row.issue_id}
        back = {number for number, row in followed.items() if not row.is_open} & opened.keys()
        gone = [row for number, row in followed.items() if row.is_open and number not in opened]
        new = [one for number, one in opened.items() if number not in seen]
        fates = {one.id: set_aside(one, bound.repository_id, bound.bound_at) for one in new}
        wanted = [one for one in new if not fates[one.id]] + [opened[number] for number in back]
        ends, placed = self._ends(gone), self._placed(wanted)
        judged = {number: fate for number, fate in fates.items() if fate} | placed
        with self.instance.database.write() as connection:
            lock_project(connection, bound.project_id)
            if not connection.scalar(select(aikido_connections.c.id).filter_by(id=bound.id)):
                return False
            for number, outcome in judged.items():
                self._record(connection, number, outcome, seen.get(number))
            for number, status in ends.items():
                self._end(connection, seen[number], status)
        for number in bound.heard:
            if number not in opened:
                self._passed_over(number, f"not open on {bound.repository_name!r}")
        return len(placed) < len(wanted)

    def _ends(self, gone: Sequence[Connected]) -> dict[int, IssueStatus]:
        """One that was snoozed or deleted is ignored too."""
        if not gone:
            return {}
        every = self.aikido.issues(self.connected.repository_id, "all", filter_issue_type=CODE)
        statuses = {number: one.status for number, one in every.items()}
        return {
            row.aikido_id: IssueStatus.RESOLVED if status == "closed" else IssueStatus.IGNORED
            for row in gone
            if (status := statuses.get(row.aikido_id)) != "open"
        }

    def _placed(self, wanted: Sequence[AikidoIssue]) -> dict[int, Told | Fate]:
        """The worst, as many as one poll has calls for."""
        if not wanted:
            return {}
        checkout, server = check_out(self.instance, self.link), self.connected.server
        advice: dict[int | None, Advice] = {}
        placed: dict[int, Told | Fate] = {}
        for issue in sorted(wanted, key=lambda one: (-rank(one.severity), one.id))[:ISSUES_AT_ONCE]:
            if (group := issue.group_id) not in advice:
                if len(advice) == GROUPS_AT_ONCE:
                    continue
                advice[group] = self.aikido.advice(group)
            found = finding_of(issue, advice[group], server)
            # Aikido names no commit, and the file may have shrunk since its scan.
            if (finding := checkout.place(found)) is Fate.NOT_IN_REPOSITORY:
                finding = checkout.place(replace(found, line=None, end_line=None))
            if isinstance(finding, Fate):
                placed[issue.id] = finding
                continue
            url = f"{server}/queue?sidebarIssue={group}" if group else None
            sighting = str(self.instance.now())
            placed[issue.id] = telling(Channel.AIKIDO, finding, checkout, sighting, url)
        return placed

    def _record(
        self, connection: Connection, number: int, told: Told | Fate, earlier: Connected | None
    ) -> None:
        now, state = self.instance.now(), {"is_open": True, "silenced": False}
        if isinstance(told, Fate):
            self._passed_over(number, told.message)
            return self._save(connection, number, told, **state)
        outcome = take(connection, self.connected.project_id, told, now)
        if earlier and earlier.silenced and outcome.fate is Fate.SILENCED:
            self._set_status(connection, earlier.issue_id, IssueStatus.OPEN, "issue.reopen")
            start_told(connection, Recorded(earlier.issue_id, Novelty.DUPLICATE), now)
        return self._save(connection, number, outcome.fate, issue_id=outcome.issue_id, **state)

    def _end(self, connection: Connection, row: Connected, status: IssueStatus) -> None:
        """What a person has decided here stands, as does a run that one asked for."""
        was_open = find_issue(connection, row.issue_id).status == IssueStatus.OPEN
        is_ignored = status is IssueStatus.IGNORED
        if was_open:
            action = "issue.ignore" if is_ignored else "issue.resolve"
            self._set_status(connection, row.issue_id, status, action)
            busy = select(runs.c.trigger).filter_by(issue_id=row.issue_id)
            if connection.scalar(busy.where(runs.c.status.in_(IN_PROGRESS))) in AUTOMATIC:
                project_id, now = self.connected.project_id, self.instance.now()
                cancel_runs(connection, project_id, FailureCode.ISSUE_CLOSED, now, row.issue_id)
        silenced = was_open and is_ignored
        self._save(connection, row.aikido_id, row.fate, is_open=False, silenced=silenced)

    def _set_status(
        self, connection: Connection, issue_id: str, status: IssueStatus, action: str
    ) -> None:
        project_id, now = self.connected.project_id, self.instance.now()
        set_status(connection, issue_id, status, now)
        audit(connection, _AIKIDO, action, now, project_id=project_id, target_id=issue_id)

    def _save(self, connection: Connection, number: int, fate: Fate, **state: Any) -> None:
        """Its first fate stays."""
        key = {"connection_id": self.connected.id, "aikido_id": number}
        row = upsert(connection, aikido_issues).values(fate=fate, **key, **state)
        connection.execute(row.on_conflict_do_update(index_elements=list(key), set_=state))

    def _passed_over(self, number: int, why: str) -> None:
        project_id = self.connected.project_id
        _log.info("Aikido's issue %d starts nothing in project %s: %s.", number, project_id, why)
