import asyncio
from base64 import b64encode

import pytest

from darner.sandbox.network import Destination, Network
from darner.sandbox.proxy import Proxy
from tests.sandbox.servers import resolver, serve

NAMES = {
    "index.test": "127.0.0.1",
    "public.test": "198.51.100.7",
    "metadata.test": "169.254.169.254",
    "office.test": "10.0.0.8",
}


@pytest.fixture(autouse=True)
def connections(monkeypatch):
    """Lists where the proxy connects to, and lets nothing leave loopback."""
    made, connect = [], asyncio.open_connection

    async def recorded(host, port, **options):
        made.append(host)
        if host != "127.0.0.1":
            raise ConnectionRefusedError
        return await connect(host, port, **options)

    monkeypatch.setattr(asyncio, "open_connection", recorded)
    return made


def proxy_for(*indexes, network=Network(), **upstreams):  # noqa: B008
    return Proxy(network, indexes, upstreams, resolver(NAMES))


def ask(proxy, text):
    async def exchange():
        async with proxy.listening() as socket:
            reader, writer = await asyncio.open_unix_connection(socket)
            writer.write(text.encode())
            answer = await asyncio.wait_for(reader.read(), 30)
            writer.close()
            return answer.decode()

    return asyncio.run(exchange())


def test_a_tunnel_goes_to_the_address_that_was_checked(connections):
    with serve() as index:
        proxy = proxy_for(Destination("index.test", index.port))
        answer = ask(
            proxy, f"CONNECT index.test:{index.port} HTTP/1.1\r\n\r\nGET / HTTP/1.0\r\n\r\n"
        )
    assert answer.startswith("HTTP/1.1 200")
    assert answer.endswith("hello")
    assert (proxy.resolver.asked, connections) == (["index.test"], ["127.0.0.1"])


@pytest.mark.parametrize("host", ["metadata.test", "office.test", "index.test"])
@pytest.mark.parametrize("line", ["CONNECT {}:80", "GET http://{}/", "GET http://public.test@{}/"])
def test_a_refusal_comes_before_any_connection(host, line, connections):
    with serve() as upstream:
        for proxy in (proxy_for(), proxy_for(all=f"127.0.0.1:{upstream.port}")):
            assert ask(proxy, f"{line.format(host)} HTTP/1.1\r\n\r\n").startswith("HTTP/1.1 403")
            assert f"{host}:80" in proxy.notes[0]
    assert connections == []


def test_a_name_outside_the_list_is_not_even_looked_up():
    proxy = proxy_for(network=Network(hosts=("index.test",)))
    assert "not among the allowed hosts" in ask(proxy, "CONNECT public.test:443 HTTP/1.1\r\n\r\n")
    assert proxy.resolver.asked == []


def test_the_hosts_own_proxy_is_used_with_its_password():
    with serve() as upstream:
        proxy = proxy_for(https=f"http://me:p%40ss@127.0.0.1:{upstream.port}")
        assert ask(proxy, "CONNECT public.test:443 HTTP/1.1\r\n\r\n").endswith("tunnel")
    [(line, headers)] = upstream.seen
    assert line == "CONNECT public.test:443 HTTP/1.1"
    assert headers["Proxy-Authorization"] == f"Basic {b64encode(b'me:p@ss').decode()}"


def test_the_upstream_proxy_sees_only_the_request_that_was_checked():
    first = "GET http://public.test/a?b HTTP/1.1\r\nHost: office.test\r\n\r\n"
    with serve() as upstream:
        ask(proxy_for(http=f"127.0.0.1:{upstream.port}"), first + first.replace("public", "office"))
    [(line, headers)] = upstream.seen
    assert (line, headers.get_all("Host")) == (
        "GET http://public.test/a?b HTTP/1.1",
        ["public.test"],
    )


def test_no_proxy_leads_past_the_upstream_proxy():
    with serve() as upstream, serve() as index:
        named = Destination("index.test", index.port)
        proxy = proxy_for(named, http=f"127.0.0.1:{upstream.port}", no="index.test")
        assert ask(proxy, f"GET http://{named}/x HTTP/1.1\r\n\r\n").endswith("hello")
    assert ([line for line, _ in index.seen], upstream.seen) == (["GET /x HTTP/1.1"], [])


@pytest.mark.parametrize(
    "line", ["", "GET / HTTP/1.1", "CONNECT a:b HTTP/1.1", "GET http://public.test/\nX HTTP/1.1"]
)
def test_a_malformed_request_is_dropped(line, connections):
    assert ask(proxy_for(), f"{line}\r\n\r\n") == ""
    assert connections == []
