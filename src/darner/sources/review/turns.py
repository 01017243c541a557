"""A worker's turn at a review. A turn that a crash cut short comes round again."""

import logging
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, case, select

from darner.projects.controls import controls_of
from darner.projects.instance import Instance
from darner.projects.secrets import redactor_for
from darner.projects.settings import settings_of
from darner.records import refusals
from darner.records.failures import FailureCode
from darner.records.times import MINUTE
from darner.runs.claim import Wait
from darner.sources.paid_scans.leases import Leases
from darner.sources.review.codes import Reason, ReviewCode
from darner.sources.review.rules import ReviewStatus
from darner.store.columns import storable
from darner.store.tables.reviews import reviews

# Each call to the model renews it.
LEASE_SECONDS = 10 * MINUTE
# Another scan can cost money, and another try at posting does not.
MAX_ATTEMPTS = {ReviewStatus.SCANNING: 3, ReviewStatus.PUBLISHING: 10}

_LEASES = Leases(reviews, reviews.c.next_at, reviews.c.turns, LEASE_SECONDS)
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Turn:
    """One worker's hold on a review, for one of its two steps."""

    instance: Instance
    review: Any

    def save(self, connection: Connection, **columns: Any) -> None:
        _LEASES.renew(connection, self.review, self.instance.now(), **columns)

    def go_on(self, connection: Connection) -> None:
        self.save(connection)
        if not settings_of(connection, self.review.project_id).enabled:
            raise refusals.Conflict.of(ReviewCode.DARNER_DISABLED)
        if controls_of(connection).paused:
            raise Wait(FailureCode.FEATURE_PAUSED, MINUTE)

    def put_off(self, reason: Reason, seconds: float, *, counts: bool) -> None:
        review = self.review
        if counts and review.attempts >= MAX_ATTEMPTS[review.status]:
            self.fail(reason)
            return
        status = ReviewStatus.QUEUED if review.status == ReviewStatus.SCANNING else review.status
        later = {
            "next_at": self.instance.now() + seconds,
            "attempts": review.attempts - (not counts),
        }
        hidden = self._hidden(reason)
        with self.instance.database.write() as connection:
            self.save(connection, status=status, reason=hidden, **later)

    def fail(self, reason: Reason) -> None:
        _log.warning("review %s failed: %s", self.review.id, reason.code)
        ended = {"status": ReviewStatus.FAILED, "next_at": None, "finished_at": self.instance.now()}
        hidden = self._hidden(reason)
        with self.instance.database.write() as connection:
            self.save(connection, reason=hidden, **ended)

    def _hidden(self, reason: Reason) -> dict[str, str]:
        hide = redactor_for(self.instance, self.review.project_id).text
        return {name: storable(hide(text)) for name, text in reason}


def next_turn(instance: Instance) -> Turn | None:
    now = instance.now()
    with instance.database.read() as connection:
        due = select(reviews.c.id).where(reviews.c.next_at <= now).order_by(reviews.c.next_at)
        if not (review_id := connection.scalar(due.limit(1))):
            return None
    step = case(
        (reviews.c.files_read.is_(None), ReviewStatus.SCANNING), else_=ReviewStatus.PUBLISHING
    )
    with instance.database.write() as connection:
        review = _LEASES.take(connection, review_id, now, status=step, reason=None)
    return Turn(instance, review) if review else None
