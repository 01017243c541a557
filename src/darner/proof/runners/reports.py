"""Reads what the probes wrote. Every probed runner reports in these same records."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

import msgspec

from darner.proof.runners.observation import Observation, Outcome, Sighting, TestResult
from darner.records.event import Frame, Raised


class _Record(msgspec.Struct, tag_field="kind", tag=lambda name: name.strip("_").lower()):
    pass


class _Start(_Record):
    runner: str
    watched: bool


class _End(_Record):
    complete: bool


class _Test(_Record):
    id: str
    file: str | None
    outcome: Outcome
    output: str = ""


class _Watching(_Record):
    """A witness started. `misses` is the message of an error that it does not always see."""

    misses: str | None = None


class _Blind(_Record):
    """Another tracer displaced the witness while something failed."""


class _Sighting(_Record):
    type: str
    message: str
    frames: list[tuple[str, int | None, str | None]]
    forged: bool
    test: str | None


def read_reports(reports: Mapping[str, bytes], output: str) -> Observation:
    records = [
        *_records(reports.get("tests.jsonl", b"")),
        *_records(reports.get("sightings.jsonl", b"")),
    ]
    starts = [record for record in records if isinstance(record, _Start)]
    ends = [record.complete for record in records if isinstance(record, _End)]
    sightings = tuple(_sighting(record) for record in records if isinstance(record, _Sighting))
    witnesses = [record for record in records if isinstance(record, _Watching)]
    unseen = {each.misses for each in witnesses} - {each.raised.message for each in sightings}
    blind = _Blind() in records or any(message and message in output for message in unseen)
    return Observation(
        runner=starts[0].runner if starts else None,
        tests=tuple(
            TestResult(record.id, record.file, record.outcome, record.output)
            for record in records
            if isinstance(record, _Test) and starts
        ),
        sightings=sightings,
        watched=bool(witnesses) and not blind and all(start.watched for start in starts),
        output=output,
        complete=len(ends) == len(starts) and all(ends),
    )


def _records(report: bytes) -> Iterator[_Record]:
    decoder = msgspec.json.Decoder(_Start | _End | _Test | _Watching | _Blind | _Sighting)
    for line in report.split(b"\n"):
        # The code under test can write here too, and a killed process leaves half a line.
        with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            yield decoder.decode(line)


def _sighting(record: _Sighting) -> Sighting:
    frames = tuple(Frame(*frame) for frame in record.frames)
    return Sighting(Raised(record.type, record.message, frames), record.forged, record.test)
