"""Times each MCP tool with the official client, and weighs the tool list and the answers.

    python benchmarks/mcp_reads.py [--postgres] [--times 1] [--keep DIR] [--calls 20] [--only RE]

`filling.py` has the project's sizes. It exits with 1 if any tool's 95th percentile is over 50 ms.
"""

import sys
import time
from functools import partial

from anyio.from_thread import start_blocking_portal
from api_reads import TARGET_MS
from filled import Table, options, served

from darner.server.mcp.protocol import compact
from tests.kit.agents import over_http


def answer_of(portal, client, tool, ids):
    given = {name: ids[name] for name in tool.input_schema.get("required", ())}
    result = portal.call(client.call_tool, tool.name, given)
    assert not result.is_error, result
    return result.content[0].text.encode()


def main():
    asked = options(__doc__, calls=20)
    with served(asked) as filled, start_blocking_portal() as portal:
        service, server = filled.service, filled.processes[0]
        token = service.http.headers["Authorization"].removeprefix("Bearer ")
        idle, started = server.memory_info().rss, time.perf_counter()
        with portal.wrap_async_context_manager(over_http(service.url, token)) as client:
            tools = portal.call(client.list_tools).tools
            seconds, grown = time.perf_counter() - started, server.memory_info().rss - idle
            print(f"The first use takes {seconds:.1f} s and {grown / 2**20:.0f} MiB.")
            listed = compact([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools])
            print(f"The list of {len(tools)} tools has {len(listed.encode())} bytes.")
            table = Table(filled, asked)
            for tool in tools:
                if table.wants(tool.name):
                    table.time(tool.name, partial(answer_of, portal, client, tool, filled.ids))
        return table.exit_code(TARGET_MS)


if __name__ == "__main__":
    sys.exit(main())
