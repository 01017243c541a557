"""The HTTP proxy on a unix socket that is set-up's only way out."""

import asyncio
import socket
import tempfile
from asyncio import StreamReader, StreamWriter
from base64 import b64encode
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Mapping
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass, field
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import SplitResult, unquote, urlsplit
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

import psutil

from darner.sandbox.finishing import to_the_end
from darner.sandbox.network import Address, Destination, Network, is_listed, refusal

Resolver = Callable[[str], Awaitable[list[Address]]]

_CONNECT_SECONDS = 15
_CHUNK_BYTES = 2**16
_MAX_CONNECTIONS = 256
_MAX_NOTES = 20
_HOP_HEADERS = ("connection", "keep-alive", "proxy-connection", "proxy-authorization", "host")


async def resolve(host: str) -> list[Address]:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return list(dict.fromkeys(ip_address(entry[4][0]) for entry in found))


class _Refused(Exception):
    """The status to answer with, and why."""


@dataclass(frozen=True)
class _Request:
    method: str
    url: SplitResult
    destination: Destination
    headers: list[tuple[str, str]]

    @classmethod
    def parse(cls, head: bytes) -> "_Request":
        first, *lines = head.decode("latin-1").removesuffix("\r\n\r\n").split("\r\n")
        method, target, _ = first.split(" ")
        url = urlsplit(f"https://{target}" if method == "CONNECT" else target)
        stray_break = any(char in line for line in (first, *lines) for char in "\r\n")
        if stray_break or not url.hostname or (url.scheme != "http" and method != "CONNECT"):
            raise ValueError(first)
        destination = Destination.of(url.hostname, url.port or _usual_port(url))
        headers = [(name, value) for name, _, value in (line.partition(":") for line in lines)]
        return cls(method, url, destination, headers)

    @property
    def body_bytes(self) -> int:
        return next((int(v) for name, v in self.headers if name.lower() == "content-length"), 0)

    def head(self, upstream: SplitResult | None) -> bytes:
        """Written anew, so that whoever reads it next sees the destination that was checked."""
        target = host = str(self.destination)
        headers = []
        if self.method != "CONNECT":
            host = host.removesuffix(":80")
            path = self.url._replace(scheme="", netloc="").geturl() or "/"
            target = f"http://{host}{path}" if upstream else path
            headers = [f"{n}:{value}" for n, value in self.headers if n.lower() not in _HOP_HEADERS]
            headers.append("Connection: close")
        if upstream and upstream.username:
            login = unquote(f"{upstream.username}:{upstream.password or ''}")
            headers.append(f"Proxy-Authorization: Basic {b64encode(login.encode()).decode()}")
        lines = [f"{self.method} {target} HTTP/1.1", f"Host: {host}", *headers, "", ""]
        return "\r\n".join(lines).encode("latin-1")


@dataclass
class Proxy:
    """`upstreams` are the host's own proxies by scheme, as `urllib.request.getproxies` has them."""

    network: Network
    indexes: Collection[Destination] = ()
    upstreams: Mapping[str, str] = field(default_factory=dict)
    resolver: Resolver = resolve
    notes: list[str] = field(default_factory=list)
    """What was refused or out of reach. Package managers seldom show a proxy's answer."""

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[Path]:
        serving: set[asyncio.Task[None]] = set()

        def accept(reader: StreamReader, writer: StreamWriter) -> None:
            if len(serving) >= _MAX_CONNECTIONS:
                return writer.close()
            task = asyncio.create_task(self._serve(reader, writer))
            serving.add(task)
            task.add_done_callback(serving.discard)
            return task.add_done_callback(lambda _: writer.close())

        # Not under the cache: a socket's path is limited to about 100 bytes.
        with tempfile.TemporaryDirectory(prefix="darner-") as private:
            path = Path(private, "proxy")
            server = await asyncio.start_unix_server(accept, path)
            try:
                path.chmod(0o666)
                yield path
            finally:
                server.close()
                for task in serving:
                    task.cancel()
                await to_the_end(asyncio.gather(*serving, return_exceptions=True))

    async def _serve(self, reader: StreamReader, writer: StreamWriter) -> None:
        with suppress(OSError, EOFError, ValueError, asyncio.LimitOverrunError):
            request = _Request.parse(await reader.readuntil(b"\r\n\r\n"))
            try:
                await self._forward(request, reader, writer)
            except _Refused as refused:
                status, why = refused.args
                note = f"darner did not connect to {request.destination}: {why}."
                if note not in self.notes and len(self.notes) < _MAX_NOTES:
                    self.notes.append(note)
                writer.write(f"HTTP/1.1 {status}\r\nConnection: close\r\n\r\n{note}\n".encode())

    async def _forward(self, request: _Request, reader: StreamReader, writer: StreamWriter) -> None:
        upstream = self._upstream_for(request)
        far_reader, far_writer = await self._connect(request.destination, upstream)
        tunnel = request.method == "CONNECT"
        with closing(far_writer):
            if tunnel and not upstream:
                writer.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
            else:
                far_writer.write(request.head(upstream))
            if not tunnel:
                # One request a connection: an upstream proxy would take a second one anywhere.
                await _pipe(reader, far_writer, request.body_bytes)
                return await _pipe(far_reader, writer)
            if upstream:
                answer = await far_reader.readuntil(b"\r\n\r\n")
                if answer.split()[1:2] != [b"200"]:
                    raise _Refused("502 Bad Gateway", "the host's own proxy refused")
                writer.write(answer)
            sending = asyncio.create_task(_pipe_to_end(reader, far_writer))
            try:
                return await _pipe(far_reader, writer)
            finally:
                sending.cancel()

    def _upstream_for(self, request: _Request) -> SplitResult | None:
        url = self.upstreams.get(request.url.scheme) or self.upstreams.get("all")
        if not url or proxy_bypass_environment(str(request.destination), self.upstreams):
            return None
        return urlsplit(url if "://" in url else f"http://{url}")

    async def _connect(
        self, destination: Destination, upstream: SplitResult | None
    ) -> tuple[StreamReader, StreamWriter]:
        """Looks the name up once, and connects to an address that was checked."""
        addresses = []
        if is_listed(self.network, destination):
            try:
                addresses = [ip_address(destination.host)]
            except ValueError:
                addresses = await self.resolver(destination.host)
        if why := refusal(self.network, destination, addresses, self.indexes, own_addresses()):
            raise _Refused("403 Forbidden", why)
        places = [(str(address), destination.port, False) for address in addresses]
        if upstream:
            port = upstream.port or _usual_port(upstream)
            places = [(upstream.hostname or "", port, upstream.scheme == "https")]
        for host, port, tls in places:
            with suppress(OSError):
                async with asyncio.timeout(_CONNECT_SECONDS):
                    return await asyncio.open_connection(host, port, ssl=tls or None)
        silent = "the host's own proxy" if upstream else "it"
        why = f"{silent} does not answer" if places else "the name is unknown"
        raise _Refused("502 Bad Gateway", why)


def _usual_port(url: SplitResult) -> int:
    return 443 if url.scheme == "https" else 80


def own_addresses() -> set[Address]:
    """A server's public address leads to its own services too."""
    found = (entry for entries in psutil.net_if_addrs().values() for entry in entries)
    return {ip_address(e.address) for e in found if e.family in (socket.AF_INET, socket.AF_INET6)}


async def _pipe(reader: StreamReader, writer: StreamWriter, left: int = 2**63) -> None:
    while left > 0 and (chunk := await reader.read(min(left, _CHUNK_BYTES))):
        left -= len(chunk)
        writer.write(chunk)
        await writer.drain()


async def _pipe_to_end(reader: StreamReader, writer: StreamWriter) -> None:
    with suppress(OSError, NotImplementedError):
        await _pipe(reader, writer)
        return writer.write_eof()
    return writer.close()
