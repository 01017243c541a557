"""How fast `darner errors` reads, and in how much memory.

    python benchmarks/read_logs.py [MB ...]

Sizes default to 100 and 1000. Logs are piped in, so nothing large is written to disk.
Speeds are by the elapsed time of the whole command, start-up included.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from darner.errors.formats.sentry import decode_event
from darner.errors.grouping import group_key
from darner.errors.mapping import map_error
from darner.records.event import Event, Frame, Raised
from darner.records.tree import MemoryTree

DARNER = Path(sys.executable).with_name("darner")
HEADER = "Traceback (most recent call last):\n"
FRAME = '  File "/srv/app/shop/cart.py", line 7, in total\n    return item["price"]\n'
TRACE = f"{HEADER}{FRAME * 10}KeyError: 'price'\n"


def text_line(n):
    return f"2027-01-02 09:12:{n % 60:02},762 INFO [shop.api] GET /orders/{n} 200 in {n % 90} ms\n"


def json_line(n):
    return json.dumps({"level": 30, "time": n, "msg": "request completed", "error": None}) + "\n"


def log_block(line, trace, lines_between):
    """About a megabyte."""
    block = "".join(map(line, range(lines_between))) + trace
    return (block * max(10**6 // len(block), 1)).encode()


def measure(name, block, times):
    start = time.perf_counter()
    process = subprocess.Popen(
        [DARNER, "errors", "-", "--json"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    for _ in range(times):
        process.stdin.write(block)
    process.stdin.close()
    issues = json.load(process.stdout)["issues"]
    _, _, usage = os.wait4(process.pid, 0)
    mb, seconds = len(block) * times / 1e6, time.perf_counter() - start
    events = sum(issue["event_count"] for issue in issues)
    print(
        f"{name:34} {mb:7.1f} MB {seconds:6.2f} s {mb / seconds:6.1f} MB/s "
        f"{usage.ru_maxrss / 1024:5.0f} MB of memory {events:7} events"
    )


def measure_logs(sizes):
    json_trace = json.dumps({"level": 50, "msg": "failed", "stack": TRACE}) + "\n"
    for size in sizes:
        for name, block in {
            "text, a trace in 10,000 lines": log_block(text_line, TRACE, 10_000),
            "JSON, a trace in 10,000 lines": log_block(json_line, json_trace, 10_000),
        }.items():
            measure(name, block, size * 10**6 // len(block))
    measure("text, a trace in 1,000 lines", log_block(text_line, TRACE, 1000), 50)
    measure("text, a trace in 10 lines", log_block(text_line, TRACE, 10), 10)
    for frames in (10_000, 40_000):
        measure(f"{frames:,} frames", f"{HEADER}{FRAME * frames}KeyError: 1\n".encode(), 1)
    for size in (5, 20):
        measure("one line", b"ERROR at (" * 10**5, size)


def measure_sentry():
    source = ["    total = sum(item.price for item in cart.items)"] * 5
    frames = [
        {
            "abs_path": f"/srv/app/shop/part{n}.py",
            "function": "total",
            "lineno": n,
            "context_line": source[0],
            "pre_context": source,
            "post_context": source,
            "vars": {f"name{k}": "x" * 60 for k in range(8)},
        }
        for n in range(30)
    ]
    link = {"type": "ValueError", "value": "order 12 is empty", "stacktrace": {"frames": frames}}
    payload = json.dumps({"exception": {"values": [link]}}).encode()
    start = time.process_time()
    for _ in range(2000):
        group_key(decode_event(payload))
    each = (time.process_time() - start) / 2000
    print(f"decoding and grouping a {len(payload) // 1000} KB Sentry event: {each * 1000:.2f} ms")


def measure_mapping():
    files = {f"pkg{n // 10}/part{n % 10}.py": "def total():\n    return 1\n" for n in range(20_000)}
    frames = [Frame(f"/srv/app/{path}", 2, "total", code="return 1") for path in [*files][::2]]
    start = time.process_time()
    map_error(Event((Raised("KeyError", "", tuple(frames)),)), MemoryTree(files))
    print(f"mapping 10,000 distinct frames to 20,000 paths: {time.process_time() - start:.2f} s")


if __name__ == "__main__":
    measure_logs([int(size) for size in sys.argv[1:]] or [100, 1000])
    measure_sentry()
    measure_mapping()
