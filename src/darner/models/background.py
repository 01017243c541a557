"""A model that is served from a child process.

Importing a provider's SDK is most of a short run's own time, and it holds the interpreter's lock.
In a child, it goes on while the parent reads the repository.
"""

import asyncio
import multiprocessing
import os
import pickle
import signal
import socket
import sys
from functools import cached_property
from typing import TYPE_CHECKING, Any

from darner.models.choice import ModelChoice
from darner.models.providers import open_model
from darner.models.transcript import Transcript
from darner.records.codes import FailureCode, RunFailure
from darner.records.conversation import Prompt, Reply

if TYPE_CHECKING:
    from darner.models.prices import Price


class BackgroundModel:
    """Make it before any thread starts, and set `transcript` before it is first asked.

    Each call gets a socket of its own, handed to the child over `_calls`.
    """

    def __init__(self, choice: ModelChoice) -> None:
        self.transcript: Transcript | None = None
        self._choice = choice
        self._calls, theirs = socket.socketpair()
        context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        self._child = context.Process(
            target=_serve, args=(choice, theirs, self._calls), daemon=True
        )
        with theirs:
            self._child.start()

    @property
    def name(self) -> str:
        return self._choice.name

    @cached_property
    def _price(self) -> "Price | None":
        from darner.models.prices import find_price

        return find_price(self._choice)

    def worst_cost(self, input_tokens: int, output_tokens: int) -> float | None:
        return self._price.worst(input_tokens, output_tokens) if self._price else None

    async def ask(self, prompt: Prompt, max_output_tokens: int) -> Reply:
        ours, theirs = socket.socketpair()
        reader, writer = await asyncio.open_connection(sock=ours)
        try:
            with theirs:
                socket.send_fds(self._calls, [b"."], [theirs.fileno()])
            writer.write(pickle.dumps((prompt, max_output_tokens, self.transcript)))
            writer.write_eof()
            answer: Reply | RunFailure = pickle.loads(await reader.read())
        except (OSError, EOFError):
            detail = "The process that talks to the model ended."
            raise RunFailure(FailureCode.INTERNAL_ERROR, detail) from None
        finally:
            writer.close()
        if isinstance(answer, RunFailure):
            raise answer
        return answer

    async def close(self) -> None:
        self._calls.close()
        self._child.kill()
        self._child.join()


def _serve(choice: ModelChoice, calls: socket.socket, parents_end: socket.socket) -> None:
    """Ends when the parent does, however that ends."""
    parents_end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    model = open_model(choice)
    is_recorded = False

    async def answer(connection: socket.socket) -> None:
        nonlocal model, is_recorded
        reader, writer = await asyncio.open_connection(sock=connection)
        try:
            prompt, max_output_tokens, transcript = pickle.loads(await reader.read())
            if transcript and not is_recorded:
                model, is_recorded = open_model(choice, transcript), True
            writer.write(pickle.dumps(await model.ask(prompt, max_output_tokens)))
        except RunFailure as failure:
            writer.write(pickle.dumps(failure))
        finally:
            writer.close()

    async def accept() -> None:
        async with asyncio.TaskGroup() as group:
            while given := (await asyncio.to_thread(socket.recv_fds, calls, 1, 1))[1]:
                group.create_task(answer(socket.socket(fileno=given[0])))
            os._exit(0)

    asyncio.run(accept())
