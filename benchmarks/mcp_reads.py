"""Times each MCP tool with the official client, and weighs the tool list and the answers.

    python benchmarks/mcp_reads.py [--calls 20] [--events 1000000]

The project is that of api_reads.py. A tool that needs an id which it lacks is passed over.
"""

import argparse
import asyncio
import statistics
import tempfile
import time
from pathlib import Path

import api_reads
import psutil

from darner.cli.folders import cache_folder
from darner.projects.configuration import Configuration
from darner.projects.instance import open_instance
from darner.server.mcp.protocol import compact
from tests.kit.agents import over_http
from tests.kit.service import serving


async def report(service, ids, count):
    server = psutil.Process(service.process.pid)
    while server.cpu_percent(interval=2) > 15:  # The worker is still loading.
        pass
    token = service.http.headers["Authorization"].removeprefix("Bearer ")
    idle, started = server.memory_info().rss, time.perf_counter()
    async with over_http(service.url, token) as client:
        tools = (await client.list_tools()).tools
        seconds, grown = time.perf_counter() - started, server.memory_info().rss - idle
        print(f"The first use takes {seconds:.1f} s and {grown / 2**20:.0f} MiB.")
        listed = compact([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools])
        print(f"The list of {len(tools)} tools has {len(listed.encode())} bytes.")
        print(f"{'median ms':>10}{'CPU ms':>8}{'bytes':>8}")
        for tool in tools:
            needed = tool.input_schema.get("required", ())
            if not ids.keys() >= set(needed):
                continue
            times, before = [], api_reads.cpu_seconds([server])
            for _ in range(count):
                started = time.perf_counter()
                result = await client.call_tool(tool.name, {name: ids[name] for name in needed})
                times.append(1000 * (time.perf_counter() - started))
                assert not result.is_error, result
            cpu = 1000 * (api_reads.cpu_seconds([server]) - before) / count
            size = len(result.content[0].text.encode())
            print(f"{statistics.median(times):10.1f}{cpu:8.1f}{size:8}  {tool.name}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--calls", type=int, default=20, help="of each tool")
    parser.add_argument("--events", type=int, default=api_reads.EVENTS, help="at least 50000")
    asked = parser.parse_args()
    api_reads.EVENTS = asked.events
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder) / "home"
        instance = open_instance(Configuration(home=home, cache=cache_folder()))
        *_, issue_id, run_id = api_reads.seed(instance)
        instance.database.close()
        with serving(home) as service:
            asyncio.run(report(service, {"issue_id": issue_id, "run_id": run_id}, asked.calls))


if __name__ == "__main__":
    main()
