"""No input makes a reader raise or hang."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from darner.errors.flaw import Unreadable
from darner.errors.mapping import map_error
from darner.errors.minified import missing_maps
from darner.records.tree import MemoryTree
from tests.errors.reading import LOGS, SAMPLES, findings, sample

TREE = MemoryTree({"shop.js": "function total() {}", "chain.py": "", "package.json": "{"})
LINES = sorted({line for name in LOGS for line in sample(name).splitlines()})
BINARY = ["otlp/traces.pb", "otlp/logs.pb", "otlp/traces.json", "node/sentry.envelope"]
FILES = [(SAMPLES / name).read_bytes() for name in [*LOGS, *BINARY]]
RECORDS = [
    json.loads(sample("otlp/traces.json")),
    json.loads(sample("node/sentry.envelope").splitlines()[2]),
    json.loads(sample("python/structlog.log").splitlines()[1]),
    json.loads(sample("node/pino.log")),
]
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("type"), inner),
    max_leaves=3,
)


def read(content):
    with suppress(Unreadable):
        for issue in findings(content).issues:
            assert isinstance(issue.event.last.message, str)
            assert isinstance(issue.event.last.type, str | None)
            missing_maps(issue.event)
            map_error(issue.event, TREE)


@given(st.binary())
def test_any_bytes(content):
    read(content)


@settings(max_examples=300)
@given(st.lists(st.sampled_from(LINES), max_size=30))
def test_lines_of_every_language_in_any_order(lines):
    read("\n".join(lines))


@settings(max_examples=300)
@given(st.sampled_from(FILES), st.randoms(use_true_random=True), st.binary(max_size=3))
def test_a_sample_with_a_piece_cut_out(content, random, filling):
    start, end = sorted(random.randrange(len(content) + 1) for _ in range(2))
    read(content[:start] + filling + content[end:])
    read(content[:start])
    read(content[end:])


def spoilt(value, random, odd):
    if not value or not isinstance(value, dict | list) or random.random() < 0.1:
        return odd
    key = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
    copy = value.copy()
    copy[key] = spoilt(value[key], random, odd)
    return copy


@settings(max_examples=300)
@given(st.sampled_from(RECORDS), st.randoms(use_true_random=True), JSON)
def test_a_record_with_any_value_in_any_field(record, random, odd):
    read(json.dumps(spoilt(record, random, odd)))


@pytest.mark.parametrize(
    "unit", ["a", " ", "at (", "'", "1:", "A.", "[", '{"a":', "Error: ", "\\n", "[a] ", "│"]
)
def test_a_very_long_line(unit):
    long = unit * 100_000
    read(f"TypeError: {long}\n    at f (/a.js:1:2)\n{long}\n    at {long}\nERROR {long}")
