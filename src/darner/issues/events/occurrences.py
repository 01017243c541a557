"""An event as it is counted: cleaned of what its sender could get wrong, and keyed to an issue."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from darner.errors.arrivals import Arrival
from darner.issues.events.ids import digest, event_id
from darner.records.event import Event
from darner.records.statuses import Channel
from darner.redaction.redactor import Redactor
from darner.redaction.trimming import TRIMMED
from darner.store.columns import storable

DEFAULT_ENVIRONMENT = "production"
_MAX_RELEASE_LENGTH = 200
_MAX_ENVIRONMENT_LENGTH = 64
_MAX_SEARCHED_LENGTH = 1000


class Sender(NamedTuple):
    """`public` is for a browser key. With a `name`, the cap on new issues holds under that name."""

    project_id: str
    resource_id: str
    channel: Channel
    public: bool = False
    name: str | None = None


class Occurrence(NamedTuple):
    sender: Sender
    arrival: Arrival
    key: str
    id: str
    time: float
    release: str | None
    environment: str

    def scrubbed(self, redactor: Redactor) -> Event:
        return replace(
            redactor.sample(self.arrival.event()),
            id=self.id,
            time=self.time,
            release=self.release,
            environment=self.environment,
        )


def occurrence_of(
    sender: Sender, arrival: Arrival, hide: Callable[[str], str], now: float
) -> Occurrence:
    """Anyone can use a browser key, so its events never share an issue with a server's."""
    environment = _hidden(arrival.environment, hide).lower()[:_MAX_ENVIRONMENT_LENGTH]
    place, environment = _place(sender.resource_id, sender.public, environment)
    return Occurrence(
        sender=sender,
        arrival=arrival,
        key=f"{place} {arrival.key}",
        id=event_id(arrival.id),
        time=arrival.time if arrival.time and 0 < arrival.time < now else now,
        release=clean_release(arrival.release, hide) or None,
        environment=environment,
    )


@lru_cache(1024)
def _place(resource_id: str, public: bool, environment: str) -> tuple[str, str]:
    """What an issue's keys begin with, and the environment as it is stored."""
    environment = environment or DEFAULT_ENVIRONMENT
    return digest(resource_id, public, environment)[:16], storable(environment)


def clean_release(release: str | None, hide: Callable[[str], str]) -> str:
    return storable(_hidden(release, hide)[:_MAX_RELEASE_LENGTH])


def _hidden(name: str | None, hide: Callable[[str], str]) -> str:
    """Thousands of events can share one name, and a long one would be searched for each."""
    return hide(name or "").strip() if len(name or "") <= _MAX_SEARCHED_LENGTH else TRIMMED
