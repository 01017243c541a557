"""A shell inside a running box, fed over stdin.

After each script the shell prints a random mark on stdout, behind the output, and on stderr,
behind the reports. So a daemon that keeps the output open holds nothing up.
"""

import asyncio
import os
import time
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from itertools import count
from uuid import uuid4

import psutil

from darner.sandbox import scripts
from darner.sandbox.engine import MB, Box, Engine
from darner.sandbox.finishing import in_thread, to_the_end
from darner.sandbox.interface import CommandResult, Limit, SandboxError
from darner.sandbox.output import MAX_ARCHIVE_BYTES, Capture, read_reports
from darner.sandbox.watch import Watch, find_first_process

_WATCH_SECONDS = 0.1
_START_SECONDS = 600
_STOP_SECONDS = 2
_KILLED = 137


class Shell:
    """Once `alive` is false, a limit or the commands themselves have ended the box."""

    def __init__(self, process: Process, box: Box, hide: Callable[[bytes], bytes]) -> None:
        assert process.stdin and process.stdout and process.stderr
        self._stdin, self._stdout, self._stderr = process.stdin, process.stdout, process.stderr
        self._box = box
        self._hide = hide
        self._numbers = count()
        self._watch: Watch
        self.alive = True

    async def start(self, opening: str, chores: str) -> None:
        output, errors = Capture(), Capture()
        script = f"{{ {opening}\n}} 2>/dev/null\n{chores}"
        try:
            async with asyncio.timeout(_START_SECONDS):
                status = await self._send(script, ":", output, errors)
        except TimeoutError:
            raise SandboxError("The sandbox did not start in time.") from None
        if status != 0:
            said = (output.text(self._hide) or errors.text(self._hide)).strip()[-2000:]
            raise SandboxError(f"The sandbox did not start: {said}")
        self._watch = await in_thread(Watch, self._box)

    async def chore(self, script: str) -> str | None:
        """Run a step of darner's own, free of a command's limits. Returns why it failed."""
        output = Capture()
        with suppress(TimeoutError):
            async with asyncio.timeout(_START_SECONDS):
                if await self._send(script, ":", output, Capture()) == 0:
                    return None
        return output.text(self._hide).strip()[-2000:] or "no message"

    async def run(
        self, command: str, root: str, wrap: Callable[[str, str, int], str] = scripts.command
    ) -> CommandResult:
        if "\0" in command:
            raise SandboxError("A command cannot hold a NUL character.")
        number, started = next(self._numbers), time.monotonic()
        output, archive = Capture(), Capture(MAX_ARCHIVE_BYTES, 0)
        script = wrap(command, root, number)
        sent = asyncio.create_task(self._send(script, scripts.reports(number), output, archive))
        try:
            limit = await self._first_limit(sent, output, started + self._box.limits.seconds)
        finally:
            sent.cancel()
            await to_the_end(asyncio.wait([sent]))
        if limit:
            self._watch.kill()
        status = None if limit else sent.result()
        self.alive = status is not None
        seconds = time.monotonic() - started
        exit_code = _KILLED if status is None and not limit else status
        said, reports = await in_thread(
            lambda: (output.text(self._hide), read_reports(self._hide(archive.head)))
        )
        return CommandResult(command, exit_code, said, seconds, limit, reports)

    async def _first_limit(
        self, sent: asyncio.Task[int | None], output: Capture, deadline: float
    ) -> Limit | None:
        while True:
            await asyncio.wait([sent], timeout=_WATCH_SECONDS)
            if output.total_bytes > self._box.limits.output_mb * MB:
                return "output"
            if sent.done():
                return "disk" if await in_thread(self._watch.disk_is_full) else None
            if time.monotonic() > deadline:
                return "time"
            if limit := await in_thread(self._watch.passed_limit):
                return limit

    async def _send(self, script: str, after: str, output: Capture, rest: Capture) -> int | None:
        """The script's exit status, or None if the box ended. What `after` prints is `rest`."""
        mark = uuid4().hex
        self._stdin.write(
            os.fsencode(
                f"{{ {script}\n}} </dev/null 2>&1; printf '{mark}%03d' $?\n"
                f"{after} </dev/null >&2 2>/dev/null; printf '{mark}000' >&2\n"
            )
        )
        status, _ = await asyncio.gather(
            _read_to(mark.encode(), self._stdout, output),
            _read_to(mark.encode(), self._stderr, rest),
        )
        return status


async def _read_to(mark: bytes, stream: asyncio.StreamReader, capture: Capture) -> int | None:
    """Captures up to the mark, and returns the three digits behind it."""
    held = b""
    try:
        while chunk := await stream.read(MB):
            before, found, status = (held + chunk).partition(mark)
            if len(status) >= 3:
                held = before
                return int(status[:3]) if status[:3].isdigit() else None
            capture.add(before[: -len(mark)])
            held = before[-len(mark) :] + found + status
        return None
    finally:
        capture.add(held)


@asynccontextmanager
async def open_shell(
    engine: Engine, box: Box, opening: str, chores: str, hide: Callable[[bytes], bytes] = bytes
) -> AsyncIterator[Shell]:
    """Every process of the box has ended by the time this is left."""
    command_line = engine.command_line(box, ["/bin/sh", "-c", scripts.INIT, box.name])
    # In a session of its own, so that Ctrl-C reaches darner alone and the box ends in order.
    starting = asyncio.ensure_future(
        asyncio.create_subprocess_exec(
            *command_line,
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            env=engine.client_environment(),
            start_new_session=True,
        )
    )
    try:
        shell = Shell(await to_the_end(starting), box, hide)
        await shell.start(opening, chores)
        yield shell
    finally:
        await to_the_end(_stop(engine, box, starting.result()))


async def _stop(engine: Engine, box: Box, process: Process) -> None:
    assert process.stdin and process.stdout and process.stderr
    process.stdin.close()
    ended = asyncio.gather(_drain(process.stdout), _drain(process.stderr), process.wait())
    await asyncio.wait([ended], timeout=_STOP_SECONDS)
    if not ended.done():
        with suppress(psutil.Error):
            if first := await in_thread(find_first_process, box.name):
                first.kill()
                await asyncio.wait([ended], timeout=_STOP_SECONDS)
        with suppress(ProcessLookupError):
            process.kill()
        await engine.destroy(box)
    await ended


async def _drain(stream: asyncio.StreamReader) -> None:
    while await stream.read(MB):
        pass
