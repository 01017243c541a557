"""The official MCP client, over each transport."""

from contextlib import asynccontextmanager

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.kit.command import DARNER


@asynccontextmanager
async def over_http(url, token, project=None, **options):
    address = f"{url}/mcp" + (f"?project={project}" if project else "")
    headers = {"Authorization": f"Bearer {token}"}
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False, verify=False, timeout=60) as http,
        Client(streamable_http_client(address, http_client=http), **options) as client,
    ):
        yield client


def over_stdio(url, token, project=None, **options):
    command = StdioServerParameters(
        command=DARNER,
        args=["mcp", *(["--project", project] if project else [])],
        env={"DARNER_URL": url, "DARNER_TOKEN": token},
    )
    return Client(command, **options)
