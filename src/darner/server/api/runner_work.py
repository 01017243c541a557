"""What a runner itself calls. The door lets only a runner's token through to these paths."""

import asyncio
from typing import Any, TypeVar

from fastapi import APIRouter, Request, Response
from msgspec import DecodeError, Struct, msgpack

from darner.projects.fields import Uuid
from darner.records.concurrency import abandon
from darner.records.problem import Problem
from darner.runners import relay
from darner.runners.protocol import MAX_MESSAGE_BYTES, PATHS, Hello, News, Standing
from darner.server.api.context import TheInstance

T = TypeVar("T")

router = APIRouter(prefix=PATHS.removeprefix("/v1").rstrip("/"), include_in_schema=False)
BODY_LIMITS = {f"{PATHS}answer": MAX_MESSAGE_BYTES}


@router.post("/join")
async def join(instance: TheInstance, request: Request) -> Response:
    hello = await _read(request, Hello)
    return _packed(await asyncio.to_thread(relay.join, instance, request.state.runner_id, hello))


@router.post("/news")
async def news(instance: TheInstance, request: Request) -> Response:
    """Waits for some, and holds no thread while it does."""
    runner_id, standing = request.state.runner_id, await _read(request, Standing)
    waiting = asyncio.create_task(relay.await_news(instance, runner_id, standing))
    hang_up: asyncio.Future[Any] = asyncio.ensure_future(request.receive())
    request.state.on_shutdown = waiting.cancel
    try:
        await asyncio.wait([waiting, hang_up], return_when=asyncio.FIRST_COMPLETED)
        has_hung_up = hang_up.done()
    finally:
        await abandon(waiting, hang_up)
    if has_hung_up:
        await asyncio.to_thread(relay.note_hang_up, instance, runner_id, standing.process_id)
    return _packed(News() if waiting.cancelled() else waiting.result())


@router.post("/answer", status_code=204)
async def answer(instance: TheInstance, request: Request, call_id: Uuid) -> None:
    reply = await request.body()
    await asyncio.to_thread(relay.take_answer, instance, request.state.runner_id, call_id, reply)


@router.post("/leave", status_code=204)
async def leave(instance: TheInstance, request: Request) -> None:
    standing = await _read(request, Standing)
    await asyncio.to_thread(relay.leave, instance, request.state.runner_id, standing.process_id)


async def _read(request: Request, kind: type[T]) -> T:
    try:
        return msgpack.decode(await request.body(), type=kind)
    except (DecodeError, UnicodeDecodeError, RecursionError):
        remedy = "Install the server's version of darner on the runner."
        raise Problem("The runner's request cannot be read.", remedy) from None


def _packed(said: Struct) -> Response:
    return Response(msgpack.encode(said), media_type="application/vnd.msgpack")
