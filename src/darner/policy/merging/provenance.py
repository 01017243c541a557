"""What holds a fix for where its issue came from."""

from darner.records.holds import Hold, HoldCode, hold
from darner.records.merging import Provenance
from darner.records.source import Origin
from darner.records.statuses import Channel, IssueSource

_ERRORS = (IssueSource.RUNTIME, IssueSource.BUILD)
_EXACT_CHANNELS = (Channel.SDK, Channel.OTLP, Channel.SENTRY, Channel.DEPLOY, Channel.CI)


def is_an_error(provenance: Provenance) -> bool:
    """As against a request or a finding."""
    return provenance.source in _ERRORS


def provenance_holds(provenance: Provenance) -> list[Hold]:
    holds = [hold(HoldCode.PUBLIC_SOURCE)] if provenance.public else []
    if not is_an_error(provenance):
        return [*holds, _yours("No error stands behind it")]
    if provenance.channel not in _EXACT_CHANNELS:
        holds.append(_yours("Its error was read from a log"))
    if provenance.origin is Origin.REPOSITORY:
        holds.append(_yours("It was written without knowing the deployed commit"))
    elif provenance.origin is not Origin.PUSH:
        holds.append(hold(HoldCode.CLIENT_REPORTED_COMMIT))
    return holds


def _yours(why: str) -> Hold:
    return Hold(HoldCode.PERSON_MERGES, (), f"{why}. {HoldCode.PERSON_MERGES.remedy}")
