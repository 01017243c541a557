"""Sends the errors in a log to the server, in batches that are safe to send again."""

import json
import time
from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any, BinaryIO

from darner.cli.service.client import Client, Refused
from darner.cli.service.sending.bursts import bursts
from darner.cli.terminal.output import warn
from darner.errors.arrivals import MAX_EVENT_BYTES, MAX_EVENT_VALUES
from darner.errors.flaw import Flaw, Unreadable
from darner.errors.formats.values import values_in
from darner.errors.issues import MAX_FLAWS
from darner.errors.reading import read_events
from darner.issues.events.ids import DerivedIds, event_id
from darner.records.event import Event
from darner.records.plurals import counted
from darner.records.problem import Problem

RETRY_SECONDS = 600
_BATCH_EVENTS = 200
_BATCH_SECONDS = 2


class Shipment:
    """`environment` and `release` take the place of any that the log names."""

    def __init__(
        self, client: Client, resource: str | None, environment: str | None, release: str | None
    ) -> None:
        self._client, self._environment, self._release = client, environment, release
        self._address = {"project_id": client.project_id, "resource": resource}
        self._ids = DerivedIds()
        self._batch: list[bytes] = []
        self._batch_bytes, self._batch_began, self._flaws = 0, 0.0, 0
        self.totals = dict.fromkeys(("counted", "repeated", "capped", "unreadable"), 0)
        self.issue_ids: set[str] = set()
        # With no events, so that a wrong resource or token is told before the first error.
        self._post()

    def send_all(self, name: str, stream: BinaryIO) -> None:
        for item in _read(name, stream):
            if isinstance(item, Event):
                self._add(item)
            elif item is None:
                self._flush()
            elif (flaws := self._flaws + 1) <= MAX_FLAWS:
                self._flaws = flaws
                warn(f"{name}, {item}.")

    def summary(self) -> str:
        new, repeated, issues = self.totals["counted"], self.totals["repeated"], self.issue_ids
        if not any(self.totals.values()):
            return "No errors found."
        said = f"Sent {counted(new + repeated, 'error')} in {counted(len(issues), 'issue')}"
        return f"{said}; {repeated:,} had been counted before." if repeated else f"{said}."

    def _add(self, event: Event) -> None:
        environment = self._environment or event.environment
        made = event.id
        if not made and event.time:
            place = self._address["resource"], environment
            what = event.message, [(link.type, link.message) for link in event.chain]
            made = self._ids.next(*place, event.time, *what, event.last.frames[-1:])
        release = self._release or event.release
        event = replace(event, id=event_id(made), environment=environment, release=release)
        encoded = _encoded(asdict(event))
        values = values_in(encoded)
        if len(encoded) > MAX_EVENT_BYTES or values > MAX_EVENT_VALUES:
            self.totals["unreadable"] += 1
            return
        if not self._batch:
            self._batch_began = time.monotonic()
        self._batch.append(encoded)
        # By whichever limit the event comes nearer to.
        self._batch_bytes += max(len(encoded), values * MAX_EVENT_BYTES // MAX_EVENT_VALUES)
        is_full = len(self._batch) >= _BATCH_EVENTS or self._batch_bytes > MAX_EVENT_BYTES
        if is_full or time.monotonic() > self._batch_began + _BATCH_SECONDS:
            self._flush()

    def _flush(self) -> None:
        if not self._batch:
            return
        receipt = self._post_until_taken()
        self._batch, self._batch_bytes = [], 0
        self.issue_ids.update(receipt["issue_ids"])
        for name in self.totals:
            self.totals[name] += receipt[name]

    def _post_until_taken(self) -> Any:
        deadline, wait = time.monotonic() + RETRY_SECONDS, 0.0
        while True:
            try:
                return self._post()
            except Refused as refused:
                if refused.status not in (0, 503) or time.monotonic() > deadline:
                    raise
                if not wait:
                    warn(f"{refused.cause} Trying again for {RETRY_SECONDS // 60} minutes.")
            time.sleep(wait := min(2 * wait or 0.25, 5))

    def _post(self) -> Any:
        body = b'%s,"events":[%s]}' % (_encoded(self._address)[:-1], b",".join(self._batch))
        headers = {"Content-Type": "application/json"}
        return self._client.call("POST", "/logs", content=body, headers=headers)


def _read(name: str, stream: BinaryIO) -> Iterator[Event | Flaw | None]:
    """None marks a pause or the end. The input is refused only if no part of it can be read."""
    failure, understood = None, False
    for burst in bursts(stream):
        if failure:
            yield Flaw("between two pauses", failure)
        try:
            yield from read_events(burst)
            failure, understood = None, True
        except Unreadable as error:
            failure = str(error)
        yield None
    if failure and not understood:
        raise Problem(f"Cannot read {name}, {failure}.", "Give a log.")
    if failure:
        yield Flaw("between two pauses", failure)


def _encoded(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")
