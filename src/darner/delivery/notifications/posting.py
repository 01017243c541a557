"""One POST, within a time limit, to an address that was checked.

Slack's own client would follow redirects, read an answer of any size and look the name up again.
"""

import asyncio
import re
import ssl
from collections.abc import Mapping
from contextlib import aclosing, suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cache
from urllib.request import getproxies, proxy_bypass

import httpx

from darner.delivery.notifications.addresses import checked_addresses
from darner.records.problem import Problem

SECONDS = 10.0
_CONNECT_SECONDS = 4.0
# Such as Slack's `channel_is_archived`. Any other answer could repeat the address.
_ERROR_WORD = re.compile(rb"[a-z]{1,20}(_[a-z]{1,20}){1,5}")


@dataclass(frozen=True)
class Failure:
    """`error` holds no part of the address. `retry_after` is in seconds."""

    error: str
    status: int | None = None
    retry_after: float = 0


def post(
    url: httpx.URL, body: bytes, headers: Mapping[str, str], now: float, *, may_be_private: bool
) -> Failure | None:
    own = {"Content-Type": "application/json", "User-Agent": "darner"}
    request = httpx.Request("POST", url, content=body, headers={**own, **headers})
    try:
        return asyncio.run(asyncio.wait_for(_post(request, now, may_be_private), SECONDS))
    except Problem as refused:
        return Failure(refused.cause)
    except TimeoutError:
        return Failure(f"It did not answer within {SECONDS:g} s.")
    except httpx.ProxyError:
        return Failure("The server's proxy refused the connection.")
    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
        is_untrusted = "CERTIFICATE_VERIFY_FAILED" in str(error)
        return Failure(
            "Its certificate is not trusted." if is_untrusted else "It can't be reached."
        )
    except (httpx.HTTPError, OSError):
        return Failure("The connection broke.")


def seconds_to_wait(retry_after: str, now: float) -> float:
    """The header holds seconds or a date."""
    if re.fullmatch(r"[0-9]{1,12}", retry_after):
        return int(retry_after)
    with suppress(ValueError, OverflowError):
        return max(0, parsedate_to_datetime(retry_after).timestamp() - now)
    return 0


async def _post(request: httpx.Request, now: float, may_be_private: bool) -> Failure | None:
    url = request.url
    addresses = await checked_addresses(url, may_be_private=may_be_private)
    is_here = any(address.is_loopback for address in addresses)
    if not is_here and (proxy := _proxy_for(url)):
        return await _exchange(request, now, proxy)
    request.extensions = {
        "sni_hostname": url.raw_host.decode(),
        "timeout": {"connect": _CONNECT_SECONDS},
    }
    for address in addresses:
        request.url = url.copy_with(host=str(address))
        try:
            return await _exchange(request, now)
        except (httpx.ConnectError, httpx.ConnectTimeout):
            if address == addresses[-1]:
                raise
    return Failure("Its name was not found.")


async def _exchange(request: httpx.Request, now: float, proxy: str | None = None) -> Failure | None:
    """A bare transport follows no redirect, and does not log the address as a client would."""
    async with httpx.AsyncHTTPTransport(verify=_authorities(), proxy=proxy) as transport:
        answer = await transport.handle_async_request(request)
        async with aclosing(answer):
            if answer.is_success:
                return None
            # The first chunk is 64 KiB at most.
            word = _ERROR_WORD.fullmatch(await anext(answer.aiter_raw(), b""))
    said = f" ({word[0].decode()})" if word else ""
    rule = ", and darner follows no redirect" if answer.is_redirect else ""
    wait = seconds_to_wait(answer.headers.get("Retry-After", ""), now)
    return Failure(f"It answered {answer.status_code}{said}{rule}.", answer.status_code, wait)


def _proxy_for(url: httpx.URL) -> str | None:
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(url.netloc.decode()):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


@cache
def _authorities() -> ssl.SSLContext:
    return httpx.create_ssl_context()
