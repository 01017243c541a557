import asyncio
from contextlib import aclosing

import httpx
import pytest

from darner.records.problem import Problem
from darner.runners.link import Link, TurnedAway, checked_url
from darner.runners.protocol import Standing
from tests.sandbox.servers import serve


@pytest.mark.parametrize(
    "url", ["https://darner.test/sub/", "http://127.0.0.1:1", "http://localhost", "http://[::1]:1"]
)
def test_https_and_loopback_need_no_flag(url):
    assert str(checked_url(url, allow_http=False)) == url.rstrip("/")


@pytest.mark.parametrize(
    "url",
    ["http://darner.test", "HTTP://192.0.2.1", "http://127.0.0.1.test", "http://localhost.test"],
)
def test_plain_http_elsewhere_takes_the_flag(url):
    with pytest.raises(Problem, match="--allow-http"):
        checked_url(url, allow_http=False)
    assert checked_url(url, allow_http=True)


@pytest.mark.parametrize(
    "url",
    ["", "darner.test", "ftp://a.test", "https://a:b@a.test", "https://a.test:99999", "\udcff"],
)
def test_what_is_no_plain_url_is_refused(url):
    with pytest.raises(Problem, match="not a plain"):
        checked_url(url, allow_http=True)


def test_a_server_that_is_not_darner_ends_the_runner():
    async def ask(port):
        async with aclosing(Link(httpx.URL(f"http://127.0.0.1:{port}"), "token")) as link:
            await link.news(Standing("0" * 36))

    with serve() as server, pytest.raises(TurnedAway, match="not as darner does"):
        server.RequestHandlerClass = type(
            "Posts", (server.RequestHandlerClass,), {"do_POST": server.RequestHandlerClass.do_GET}
        )
        asyncio.run(ask(server.port))
