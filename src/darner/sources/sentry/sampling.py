"""Fetches the latest event of one environment, and scrubs it along with the issue's title."""

import re
from dataclasses import dataclass, replace

from darner.errors.arrivals import arrival_of
from darner.errors.titles import title
from darner.issues.events.occurrences import Sender, occurrence_of
from darner.projects.secrets import redactor_for
from darner.records.event import Event
from darner.records.statuses import Channel
from darner.sources.sentry.answers import SentryIssue, Share
from darner.sources.sentry.visit import Visit

_MAX_SPELLINGS = 3
# Sentry cuts a long title, and half of a secret is not found.
_CUT_WORD = re.compile(r"(?<!\S)\S*(?:\.\.\.|…)$")


@dataclass(frozen=True)
class Sampled:
    title: str
    event: Event
    time: float


def sample(visit: Visit, issue: SentryIssue, shares: list[Share]) -> Sampled | None:
    """`shares` are the spellings of one environment."""
    newest = max(share.last_seen_at or 0 for share in shares)
    latest = [share for share in shares if (share.last_seen_at or 0) == newest][:_MAX_SPELLINGS]
    found = (visit.there.latest_event(issue.id, share.environment) for share in latest)
    if not (event := max(filter(None, found), key=lambda one: one.time or 0, default=None)):
        return None
    connected = visit.connected
    redactor = redactor_for(visit.instance, connected.project_id)
    sender = Sender(connected.project_id, connected.resource_id, Channel.SENTRY)
    # As a breadcrumb, the title loses every value that the rest of the event shows to be secret.
    crumbs = (*event.breadcrumbs, _CUT_WORD.sub("…", issue.title))
    arrival = arrival_of(replace(event, breadcrumbs=crumbs, time=event.time or issue.last_seen_at))
    occurrence = occurrence_of(sender, arrival, redactor.text, visit.instance.now())
    scrubbed = occurrence.scrubbed(redactor)
    *own, heading = scrubbed.breadcrumbs
    return Sampled(
        title(Event(message=heading) if heading else scrubbed),
        replace(scrubbed, breadcrumbs=tuple(own)),
        occurrence.time,
    )
