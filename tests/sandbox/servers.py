"""Loopback servers that stand for an index, a host's own service or a company's proxy."""

import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from io import BytesIO
from ipaddress import ip_address

from tests.kit.loopback import Loopback

WHEEL = "tiny-1.0-py3-none-any.whl"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append((self.requestline, self.headers))
        body = self.server.pages.get(self.path, b"hello")
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_CONNECT(self):
        self.server.seen.append((self.requestline, self.headers))
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\ntunnel")

    def log_message(self, *arguments):
        pass


@contextmanager
def serve(pages=None):
    """`seen` lists each request's line and headers."""
    with Loopback(_Handler) as server:
        server.pages, server.seen, server.port = pages or {}, [], server.server_address[1]
        yield server


def index_pages():
    """A Python index with one package, `tiny`."""
    wheel = BytesIO()
    with zipfile.ZipFile(wheel, "w") as files:
        files.writestr("tiny.py", "ANSWER = 42\n")
        info = "tiny-1.0.dist-info"
        files.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n")
        files.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        files.writestr(f"{info}/RECORD", "")
    link = f'<a href="/{WHEEL}">{WHEEL}</a>'
    return {"/simple/tiny/": link.encode(), f"/{WHEEL}": wheel.getvalue()}


def resolver(names):
    """Knows only these names, and lists each look-up in `asked`."""

    async def resolve(host):
        resolve.asked.append(host)
        return [ip_address(address) for address in names.get(host, "").split()]

    resolve.asked = []
    return resolve
