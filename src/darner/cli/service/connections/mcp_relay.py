"""Speaks MCP on stdio, and passes each question on to the server's /mcp."""

import asyncio
import json
from typing import Any

from mcp import MCPError, types
from mcp.server.stdio import stdio_server

from darner.cli.service.client import Client
from darner.records.problem import Problem
from darner.server.mcp.protocol import Context, create_server, refusal_of

# The client's paths start from /v1.
_PATH = "/../mcp"
_HEADERS = {
    "Accept": "application/json, text/event-stream",
    "Content-Type": "application/json",
    # In this version a question to a stateless server is one plain POST.
    "MCP-Protocol-Version": "2025-11-25",
}


async def relay(client: Client, project: str | None) -> None:
    """Until stdin ends. It outlives a restart of the server."""

    async def ask(method: str, **params: Any) -> Any:
        question = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        query = {"project": project} if project else {}
        answer = await asyncio.to_thread(
            client.call, "POST", _PATH, params=query, content=question, headers=_HEADERS
        )
        if error := answer.get("error"):
            raise MCPError(error["code"], error["message"])
        return answer["result"]

    async def list_tools(_context: Context, _page: Any) -> types.ListToolsResult:
        try:
            return types.ListToolsResult.model_validate(await ask("tools/list"))
        except Problem as problem:
            raise MCPError(types.INTERNAL_ERROR, f"{problem.cause} {problem.remedy}") from None

    async def call_tool(
        _context: Context, call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            result = await ask("tools/call", name=call.name, arguments=call.arguments or {})
        except Problem as problem:
            return refusal_of(problem.cause, problem.remedy)
        return types.CallToolResult.model_validate(result)

    server = create_server(list_tools, call_tool)
    async with stdio_server() as (questions, answers):
        await server.run(questions, answers, server.create_initialization_options())
