import json
from itertools import zip_longest

import pytest

from tests.errors.reading import sample, summary

TRACES = [
    "python/chain-3.11.log",
    "node/cause.log",
    "node/pino.log",
    "go/server.log",
    "java/shop.log",
    "ruby/cause.log",
    "php/cause.log",
    "rust/backtrace-1.log",
    "browser/spidermonkey.log",
    "builds/typescript/tsc-pretty.log",
    "builds/unexported/vite.log",
    "builds/pip/setup.log",
    "builds/rust/rustc.log",
    "gin/debug.log",
]
TIME = "2027-01-02T09:14:03.040211381Z"
WRAPPERS = {
    "Compose": "\x1b[36mweb-1   |\x1b[0m {}".format,
    "Compose with times": f"web-1  | {TIME} {{}}".format,
    "kubectl": f"[pod/web-7d9f/app] {TIME} {{}}".format,
    "a node's log": f"{TIME} stderr F {{}}".format,
    "journalctl": "Jan 02 09:14:03 web-1 shop[2214]: {}".format,
    "journalctl in ISO": "2027-01-02T09:14:03+0000 web-1 shop[2214]: {}".format,
    "Heroku": "2027-01-02T09:14:03.040211+00:00 app[web.1]: {}".format,
    "gh run view": f"build\tRun make\t{TIME} {{}}".format,
    "Jenkins": f"[{TIME}] {{}}".format,
    "Jenkins's page": "09:14:03  {}".format,
    "GitHub Actions": f"{TIME} {{}}".format,
    "GitLab": f"{TIME} 01E {{}}".format,
    "Vercel": "[09:14:03.040] {}".format,
    "Fly": "2027-01-02T09:14:03Z app[48e42d6f7573e8] iad [info]{}".format,
    "journalctl in full": "Sat 2027-01-02 09:14:03 UTC web-1 shop[2214]: {}".format,
    "Docker Desktop": "2027-01-02 09:14:03 web-1  | {}".format,
    "PM2 with times": "0|shop  | 2027-01-02T09:14:03: {}".format,
    "BuildKit": "#12 0.532 {}".format,
    "PM2": "0|shop  | {}".format,
    "a Markdown quotation": "> {}".format,
    "Docker's file": lambda line: json.dumps({"log": f"{line}\n", "stream": "stderr"}),
    "journald": lambda line: json.dumps({"MESSAGE": line, "_PID": "7", "PRIORITY": "6"}),
    "Google Cloud": lambda line: json.dumps({"textPayload": line, "severity": "ERROR"}),
}


@pytest.mark.parametrize("name", TRACES)
@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_a_wrapper_changes_nothing(name, wrapper):
    text = sample(name)
    assert summary(text)
    assert summary("\n".join(map(WRAPPERS[wrapper], text.splitlines()))) == summary(text)


@pytest.mark.parametrize(
    "name",
    [
        "python/chain-3.11.log",
        "node/cause.log",
        "go/crash.log",
        "php/argument.log",
        "ruby/crash.log",
        "rust/backtrace-1.log",
    ],
)
def test_an_unknown_prefix_is_learnt_from_the_frames(name):
    lines = sample(name).splitlines()
    wrapped = (f"<7>shop/{n % 10} ~ {line}" for n, line in enumerate(lines))
    assert summary("\n".join(wrapped))[0] == summary(sample(name))[0]


def test_the_traces_of_services_that_interleave_stay_apart():
    names = ["python/chain-3.11.log", "node/cause.log", "java/shop.log"]
    logs = [
        [f"app-{n} | {line}" for line in sample(name).splitlines()] for n, name in enumerate(names)
    ]
    mixed = "\n".join(line for row in zip_longest(*logs) for line in row if line)
    assert set(summary(mixed)) == {issue for name in names for issue in summary(sample(name))}


@pytest.mark.parametrize("margin", ["", "    "])
def test_a_trace_pasted_into_markdown_is_read(margin):
    trace = sample("node/crash.log")
    block = "".join(margin + line for line in f"```\n{trace}```\n".splitlines(keepends=True))
    assert summary(f"# Checkout\n\nI get an ERROR page:\n\n{block}\nIs it `a.js:4`?") == summary(
        trace
    )


def test_a_fence_may_share_a_line_with_the_trace():
    trace = 'Traceback (most recent call last):\n  File "/a.py", line 1, in f\nKeyError: 1'
    assert summary(f"```{trace}```\nAny idea?") == [("KeyError", "1", ("/a.py", 1, "f"), 1)]


@pytest.mark.parametrize("margin", [f"{TIME} main", "[09:14:03] main", "    2027-01-02 09:14:03"])
def test_a_records_own_time_is_not_taken_for_a_wrapper(margin):
    assert summary(f"{margin} ERROR disk is full") == [(None, "disk is full", None, 1)]


def test_a_loggers_name_before_a_bar_is_not_a_service():
    trace = sample("node/console.log")
    assert summary(f"2027-01-02 09:14:03,040 shop | ERROR | failed\n{trace}") == summary(trace)


def test_a_json_record_is_read_after_a_time_and_with_spaces():
    record = sample("node/pino.log")
    assert summary(f"2027-01-02 09:14:03 {record}") == summary(record)
    assert summary(f"started\n{{ {record[1:]}") == summary(record)


@pytest.mark.parametrize("name", ["node/console.log", "python/loguru.log"])
def test_a_trace_folded_onto_one_line_is_read(name):
    trace = sample(name)
    assert summary(trace.replace("\n", "#012"))[0] == summary(trace)[0]
    folded = json.dumps(trace.partition(" Error: ")[2] or trace, ensure_ascii=False)
    assert summary(f"level=warn msg=failed stack={folded} id=7")[0] == summary(trace)[0]


def test_a_line_that_docker_split_is_joined():
    line = json.dumps({"pad": "x" * 20_000, **json.loads(sample("node/pino.log"))}) + "\n"
    parts = (json.dumps({"log": part, "stream": "stdout"}) for part in (line[:16384], line[16384:]))
    assert summary("\n".join(parts)) == summary(sample("node/pino.log"))
