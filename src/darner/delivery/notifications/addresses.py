"""Where a notification may go. Any project's owner can name an address, and darner calls it."""

from contextlib import suppress
from ipaddress import ip_address

import httpx

from darner.records.problem import Problem
from darner.records.refusals import Forbidden
from darner.sandbox.network import Address, Destination, Network, refusal
from darner.sandbox.proxy import own_addresses, resolve

_ONLY_THE_OWNER = "Only the instance's owner may name such an address. Ask them."


def parsed(address: str) -> httpx.URL:
    """No error repeats the address."""
    with suppress(httpx.InvalidURL, UnicodeError):
        url = httpx.URL(address)
        has_port = url.port is None or 0 < url.port < 2**16
        if url.scheme in ("http", "https") and url.host and has_port and not url.userinfo:
            return url
    raise Problem(
        "The address is not an http or https URL without a user name.", "Copy all of it again."
    )


def shown_host(url: httpx.URL) -> str:
    """In an address with no path, the secret is the host's first label."""
    labels = url.host.split(".")
    is_secret = url.raw_path == b"/" and len(labels) > 2 and not labels[-1].isdigit()
    return ".".join(["…", *labels[1:]]) if is_secret else url.host


async def checked_addresses(url: httpx.URL, *, may_be_private: bool) -> list[Address]:
    """Connect to these and not to the name, which may lead elsewhere when it is next looked up."""
    if url.scheme == "http" and not may_be_private:
        raise Forbidden("The address is not https.", _ONLY_THE_OWNER)
    host = url.raw_host.decode()
    try:
        addresses = [ip_address(host)]
    except ValueError:
        addresses = await resolve(host)
    place = Destination.of(host, url.port or 443)
    if not may_be_private and (why := refusal(Network(), place, addresses, (), own_addresses())):
        raise Forbidden(f"darner may not call the address: {why}.", _ONLY_THE_OWNER)
    return addresses
