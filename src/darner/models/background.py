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
from typing import Any

from darner.models.choice import ModelChoice
from darner.models.priced import PricedModel
from darner.models.providers import open_remote
from darner.models.transcript import Transcript
from darner.records.conversation import Prompt, Reply
from darner.records.failures import FailureCode, RunFailure


class BackgroundModel(PricedModel):
    """Make it before any thread starts, and set `transcript` before it is first asked.

    Each call gets a socket of its own, handed to the child over `_calls`.
    """

    def __init__(self, choice: ModelChoice) -> None:
        self.transcript: Transcript | None = None
        super().__init__(choice)
        self._calls, theirs = socket.socketpair()
        context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        self._child = context.Process(
            target=_serve, args=(choice, theirs, self._calls), daemon=True
        )
        with theirs:
            self._child.start()

    async def ask(self, prompt: Prompt, max_output_tokens: int) -> Reply:
        ours, theirs = socket.socketpair()
        reader, writer = await asyncio.open_connection(sock=ours)
        try:
            with theirs:
                socket.send_fds(self._calls, [b"."], [theirs.fileno()])
            writer.write(pickle.dumps((prompt, max_output_tokens, self.transcript, self.price)))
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
    # httpx loads its own command line, with Rich and Pygments, unless that import fails.
    sys.modules["httpx._main"] = None  # type: ignore[assignment]
    model = open_remote(choice)
    is_recorded = False

    async def answer(connection: socket.socket) -> None:
        nonlocal model, is_recorded
        reader, writer = await asyncio.open_connection(sock=connection)
        try:
            prompt, max_output_tokens, transcript, price = pickle.loads(await reader.read())
            if transcript and not is_recorded:
                model, is_recorded = open_remote(choice, transcript), True
            model.price = price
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
