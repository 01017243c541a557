"""Serves MCP over Streamable HTTP. A tool calls its own route of the API, inside the process."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import httpx
from mcp import MCPError, types
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from darner.projects.access import Caller
from darner.projects.instance import Instance
from darner.records.problem import Problem
from darner.server.app import create_api
from darner.server.mcp.binding import bound_caller
from darner.server.mcp.protocol import Context, create_server, refusal_of, result_of
from darner.server.mcp.reads import Read, offered_reads
from darner.server.mcp.shortening import fits, shortened

# Any host name may lead here, and no web page may call: the protocol demands the second.
_NO_PAGES = TransportSecuritySettings(validate_host=False, allowed_origins=[])


def create_mcp() -> ASGIApp:
    api, _ = create_api()
    reads = offered_reads(api.openapi())

    async def list_tools(_context: Context, _page: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[read.tool for read in reads.values()])

    async def call_tool(
        context: Context, call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if call.name not in reads:
            raise MCPError(types.INVALID_PARAMS, f"There is no tool {call.name[:80]!r}.")
        assert context.request
        try:
            state = await run_in_threadpool(_bound, context.request)
            return await _call(api, state, reads[call.name], call.arguments or {})
        except Problem as problem:
            return refusal_of(problem.cause, problem.remedy)

    server = create_server(list_tools, call_tool)

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        # One for each request: there is no lifespan to hold it, and no state for it to keep.
        manager = StreamableHTTPSessionManager(
            server, stateless=True, json_response=True, security_settings=_NO_PAGES
        )
        async with manager.run():
            await manager.handle_request(scope, receive, send)

    return serve


class _State(NamedTuple):
    """What the API's routes find in a request."""

    instance: Instance
    caller: Caller


def _bound(request: Request) -> _State:
    instance, wanted = request.state.instance, request.query_params.get("project")
    with instance.database.read() as connection:
        return _State(instance, bound_caller(connection, request.state.caller, wanted))


async def _call(
    api: ASGIApp, state: _State, read: Read, arguments: Mapping[str, Any]
) -> types.CallToolResult:
    assert state.caller.project_id
    response = await _get(api, state, read.address(state.caller.project_id, arguments))
    answer = response.json()
    if not response.is_success:
        return refusal_of(answer["message"], answer["remedy"], answer["code"])
    if "limit" in read.arguments and len(answer.get("data", ())) > 1 and not fits(answer):
        # Cutting rows out of a page would leave its cursor pointing past them.
        return await _call(api, state, read, {**arguments, "limit": len(answer["data"]) // 2})
    return result_of(await run_in_threadpool(shortened, answer))


async def _get(api: ASGIApp, state: _State, address: str) -> httpx.Response:
    async def as_caller(scope: Scope, receive: Receive, send: Send) -> None:
        await api({**scope, "state": state._asdict()}, receive, send)

    async with httpx.AsyncClient(transport=httpx.ASGITransport(as_caller)) as http:
        try:
            return await http.get(f"http://localhost{address}")
        except httpx.InvalidURL:
            raise Problem("An argument is too long.", "See the tool's input schema.") from None
