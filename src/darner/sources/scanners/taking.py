"""Makes an issue of a placed finding, and starts its run."""

import logging
from dataclasses import dataclass

from sqlalchemy import Connection

from darner.issues.told import Novelty, Told, record_told
from darner.records.finding import Finding
from darner.records.statuses import Channel
from darner.runs.reasons import NoRun
from darner.runs.starting import start_told
from darner.sources.scanners.fates import TAKEN, Fate
from darner.sources.scanners.placing import Checkout

FATES = {
    Novelty.NEW: Fate.CREATED,
    Novelty.CAME_BACK: Fate.CAME_BACK,
    Novelty.DUPLICATE: Fate.KNOWN,
    Novelty.SILENCED: Fate.SILENCED,
}

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    """`no_run` says why a finding that was taken has no run."""

    fate: Fate
    issue_id: str | None = None
    run_id: str | None = None
    no_run: str | None = None


def telling(
    channel: Channel, finding: Finding, checkout: Checkout, sighting: str, url: str | None = None
) -> Told:
    return Told(
        channel=channel,
        key=finding.fingerprint,
        title=finding.title,
        findings=(finding,),
        url=url,
        sighting=sighting,
        private=checkout.private,
    )


def take(connection: Connection, project_id: str, told: Told, now: float) -> Outcome:
    recorded = record_told(connection, project_id, told, now)
    fate, issue_id = FATES[recorded.novelty], recorded.issue_id
    if fate not in TAKEN:
        return Outcome(fate, issue_id)
    started = start_told(connection, recorded, now)
    if isinstance(started, NoRun):
        _log.info("No run started for issue %s: %s", issue_id, started.message)
        return Outcome(fate, issue_id, no_run=started.message)
    return Outcome(fate, issue_id, started)
