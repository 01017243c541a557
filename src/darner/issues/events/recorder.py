"""Records batches of events: each is counted once, and a few are scrubbed and kept whole."""

import logging
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from enum import Enum, auto
from typing import NamedTuple

from sqlalchemy import Connection, exc, select

from darner.errors.arrivals import Arrival, arrival_of
from darner.errors.titles import culprit_text, title
from darner.issues.deploys.deployments import deployed_to, newest_deployments
from darner.issues.events.caps import cap_of, capped_keys
from darner.issues.events.counting import Counted, Heading, count
from darner.issues.events.occurrences import Occurrence, Sender, occurrence_of
from darner.issues.events.samples import (
    MAX_SAMPLES,
    Sample,
    keep_samples,
    sample_of,
    slot_of,
)
from darner.issues.events.source_maps import restored
from darner.projects.instance import Instance
from darner.projects.secrets import redactor_for
from darner.records.deployment import DeploymentStatus
from darner.records.memo import Memo, memoised
from darner.records.refusals import Unavailable
from darner.redaction.redactor import Redactor
from darner.store.columns import storable
from darner.store.tables.deployments import deployments
from darner.store.tables.events import issue_keys

# An issue's latest sample is replaced at most this often while its events keep coming.
SAMPLE_SECONDS = 10
_MAX_WAITING_BYTES = 16 * 2**20
_MAX_CULPRIT_LENGTH = 300
_WENT_OUT = deployments.c.status.in_([DeploymentStatus.LIVE, DeploymentStatus.ROLLING_OUT])

_log = logging.getLogger(__name__)


class Dropped(Enum):
    """Why an event was not counted."""

    CAPPED = auto()
    UNREADABLE = auto()


Outcome = Counted | Dropped


class Sent(NamedTuple):
    """`size` is about how many bytes the arrival holds on to."""

    sender: Sender
    arrival: Arrival
    size: int = 0


class _Scrubbed(NamedTuple):
    heading: Heading
    sample: Sample


class _Scrubber:
    """Nearly every event repeats a release and an environment, so those are remembered."""

    def __init__(self, redactor: Redactor) -> None:
        self.redactor = redactor
        self.hide: Callable[[str], str] = memoised(2**15)(redactor.text)

    def scrub(self, one: Occurrence) -> _Scrubbed:
        event = one.scrubbed(self.redactor)
        culprit = culprit_text(event)
        heading = Heading(
            storable(title(event)), culprit and storable(culprit[-_MAX_CULPRIT_LENGTH:])
        )
        return _Scrubbed(heading, sample_of(event))


class Recorder:
    """For one thread. What it remembers only spares work: any number may share a database.

    `pause` is called between steps, outside any transaction, to let other threads go first.
    """

    def __init__(self, instance: Instance, pause: Callable[[], object] = tuple) -> None:
        self._instance, self._pause = instance, pause
        self._scrubbers: dict[str, _Scrubber] = {}
        self._sampled_at: Memo[tuple[str, str | None], float] = Memo(4 * 2**20)
        # By key, the latest event that was counted and not sampled.
        self._waiting: dict[str, tuple[Occurrence, int]] = {}

    def record(self, batch: Sequence[Sent]) -> list[Outcome]:
        """In one transaction, which is on disk on return."""
        now = self._instance.now()
        self._follow_secrets({sent.sender.project_id for sent in batch})
        outcomes: dict[int, Outcome] = dict.fromkeys(range(len(batch)), Dropped.UNREADABLE)
        live = {
            place: one for place, sent in enumerate(batch) if (one := self._occurrence(sent, now))
        }
        capped = self._capped([one for one in live.values() if self._is_due(one, now)], now)
        outcomes |= {place: Dropped.CAPPED for place, one in live.items() if one.key in capped}
        live = {place: one for place, one in live.items() if one.key not in capped}
        scrubbed = self._scrub_due(live, now)
        if live:
            self._pause()
            outcomes |= self._write(live, scrubbed, now)
        for place, one in live.items():
            outcome = outcomes[place]
            if isinstance(outcome, Counted) and not outcome.repeated:
                self._note(one, place in scrubbed, batch[place].size, now)
        self._bound_waiting()
        return list(outcomes.values())

    def keep_latest(self) -> None:
        """Samples the last event of each burst. Call it when events stop coming."""
        waiting, self._waiting = [one for one, _ in self._waiting.values()], {}
        if not waiting:
            return
        self._follow_secrets({one.sender.project_id for one in waiting})
        scrubbed = [(one, done) for one in waiting if (done := self._scrub(one))]
        keys = issue_keys.c.key.in_([one.key for one in waiting])
        with self._instance.database.write() as connection:
            found = select(issue_keys.c.key, issue_keys.c.issue_id).where(keys)
            issue_ids = dict(connection.execute(found).all())
            kept = [
                (issue_ids[one.key], one, done) for one, done in scrubbed if one.key in issue_ids
            ]
            _keep(connection, kept)

    def _follow_secrets(self, project_ids: Iterable[str]) -> None:
        for project_id in project_ids:
            redactor, known = redactor_for(self._instance, project_id), self._scrubbers
            if project_id not in known or known[project_id].redactor is not redactor:
                known[project_id] = _Scrubber(redactor)

    def _occurrence(self, sent: Sent, now: float) -> Occurrence | None:
        sender, arrival = sent.sender, sent.arrival
        hide = self._scrubbers[sender.project_id].hide
        with _Isolated():
            if arrival.is_minified:
                event = restored(self._instance, sender.project_id, arrival.event(), hide)
                arrival = arrival_of(event)
            return occurrence_of(sender, arrival, hide, now)
        return None

    def _is_due(self, one: Occurrence, now: float) -> bool:
        return abs(now - self._sampled_at.get((one.key, one.release), 0)) >= SAMPLE_SECONDS

    def _capped(self, due: Sequence[Occurrence], now: float) -> set[str]:
        if not any(cap_of(one.sender, self._instance.configuration) for one in due):
            return set()
        with self._instance.database.read() as connection:
            return capped_keys(connection, due, self._instance.configuration, now)

    def _scrub_due(self, live: dict[int, Occurrence], now: float) -> dict[int, _Scrubbed]:
        """The first of each issue and release. One that cannot be scrubbed leaves `live`."""
        scrubbed, served = {}, set()
        for place, one in list(live.items()):
            if (one.key, one.release) in served or not self._is_due(one, now):
                continue
            if done := self._scrub(one):
                scrubbed[place] = done
                served.add((one.key, one.release))
            else:
                del live[place]
        return scrubbed

    def _scrub(self, one: Occurrence) -> _Scrubbed | None:
        self._pause()
        with _Isolated():
            return self._scrubbers[one.sender.project_id].scrub(one)
        return None

    def _write(
        self, live: dict[int, Occurrence], scrubbed: dict[int, _Scrubbed], now: float
    ) -> dict[int, Counted]:
        places = list(live)

        def heading_of(index: int) -> Heading:
            # Not scrubbed yet only if its issue was deleted since the last sample.
            if (place := places[index]) not in scrubbed:
                scrubbed[place] = self._scrubbers[live[place].sender.project_id].scrub(live[place])
            return scrubbed[place].heading

        def attempt() -> dict[int, Counted]:
            with self._instance.database.write() as connection:
                results = count(connection, list(live.values()), heading_of, now)
                counted = dict(zip(places, results, strict=True))
                new = [place for place in sorted(scrubbed) if not counted[place].repeated]
                _keep(connection, [(counted[at].issue_id, live[at], scrubbed[at]) for at in new])
            return counted

        # Another writer added the same event or issue, which a second look finds.
        with suppress(exc.IntegrityError):
            return attempt()
        return attempt()

    def _note(self, one: Occurrence, sampled: bool, size: int, now: float) -> None:
        if sampled:
            self._sampled_at.keep((one.key, one.release), now, 300)
        if one.key not in self._waiting or self._waiting[one.key][0].time <= one.time:
            self._waiting.pop(one.key, None)
            if not sampled:
                self._waiting[one.key] = one, size

    def _bound_waiting(self) -> None:
        held = sum([size for _, size in self._waiting.values()])
        while held > _MAX_WAITING_BYTES:
            held -= self._waiting.pop(next(iter(self._waiting)))[1]


class _Isolated:
    """A fault with one event is logged, without its text, and spares the rest of the batch."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> bool:
        if not isinstance(error, Exception) or isinstance(error, Unavailable):
            return False
        _log.error("An event could not be recorded (%s).", type(error).__name__)
        return True


def _keep(connection: Connection, kept: Sequence[tuple[str, Occurrence, _Scrubbed]]) -> None:
    """A release may stay the same from one deployment to the next, so a slot names both."""
    places = {(one.sender.resource_id, one.environment) for _, one, _ in kept}
    recent = {
        place: newest_deployments(connection, deployed_to(*place), _WENT_OUT, limit=MAX_SAMPLES)
        for place in places
    }
    offered = []
    for issue_id, one, done in kept:
        before = recent[one.sender.resource_id, one.environment]
        deployment_id = next((each.id for each in before if each.started_at <= one.time), None)
        offered.append((issue_id, slot_of(one.release, deployment_id), done.sample))
    if offered:
        keep_samples(connection, offered)
