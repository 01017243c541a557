"""The answer to /metrics. It is imported at the first scrape."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate

from prometheus_client import ProcessCollector, generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.utils import floatToGoString
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from darner.projects.instance import Instance
from darner.records.refusals import Unavailable
from darner.server.traffic import BUCKET_SECONDS, Traffic
from darner.worker.gauges import Gauge, read_gauges

# Each starts at 0, or a rate would miss its first rise.
_OUTCOMES = dict.fromkeys(("taken", "capped", "unreadable", "unsaved"), 0)


@dataclass
class _Scrape:
    metrics: list[Metric]

    def collect(self) -> list[Metric]:
        return self.metrics


async def metrics_of(instance: Instance, traffic: Traffic, events: Mapping[str, int]) -> Response:
    own = [_events(events), *_requests(traffic)]

    def write() -> bytes:
        process = ProcessCollector(registry=None).collect()
        return generate_latest(_Scrape([*own, *process, *map(_gauge, _shared(instance))]))

    return Response(await run_in_threadpool(write), media_type="text/plain; version=0.0.4")


def _events(counts: Mapping[str, int]) -> Metric:
    events = CounterMetricFamily("darner_events", "Events sent to this server.", labels=["outcome"])
    for outcome, count in {**_OUTCOMES, **counts}.items():
        events.add_metric([outcome], count)
    return events


def _requests(traffic: Traffic) -> Iterator[Metric]:
    by_status: Counter[tuple[str, str]] = Counter()
    by_bucket = {part: [0] * len(BUCKET_SECONDS) for part in traffic.seconds}
    for (part, status, bucket), count in traffic.counts.items():
        by_status[part, str(status)] += count
        by_bucket[part][bucket] += count
    said = "Requests to this server."
    requests = CounterMetricFamily("darner_requests", said, labels=["part", "status"])
    for labels, count in by_status.items():
        requests.add_metric(labels, count)
    yield requests
    times = HistogramMetricFamily("darner_request_seconds", "Time to answer.", labels=["part"])
    for part, counts in by_bucket.items():
        buckets = zip(map(floatToGoString, BUCKET_SECONDS), accumulate(counts), strict=True)
        times.add_metric([part], list(buckets), traffic.seconds[part])
    yield times


def _shared(instance: Instance) -> list[Gauge]:
    """In an outage the scrape still succeeds, since that is when its counts matter most."""
    try:
        with instance.database.read() as connection:
            gauges = read_gauges(connection, instance.now())
    except Unavailable:
        gauges = []
    return [Gauge("database_up", "1 while the database can be read.", {(): bool(gauges)}), *gauges]


def _gauge(gauge: Gauge) -> Metric:
    family = GaugeMetricFamily(f"darner_{gauge.name}", gauge.help, labels=gauge.labels)
    for labels, value in gauge.values.items():
        family.add_metric(labels, value)
    return family
