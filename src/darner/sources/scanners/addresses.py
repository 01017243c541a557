"""Whether an address that a scanner gives is that of the project's repository."""

import re
from urllib.parse import urlsplit

from darner.forges.addresses import parse_address

# Aikido names a repository by its address in the forge's API.
_API = re.compile(r"^(https?://)(?:api\.([^/]+)|([^/]+)/api/v\d)/(?:repos|2\.0/repositories)/")


def is_same_repository(one: str, other: str) -> bool:
    return _spelled(one) == _spelled(other)


def has_same_name(one: str, other: str) -> bool:
    """`OWNER/NAME`, as a mirror on another host has it."""
    return _spelled(one).split("/")[-2:] == _spelled(other).split("/")[-2:]


def _spelled(url: str) -> str:
    """With no scheme or port, which differ between ssh and the web."""
    if not (address := parse_address(_API.sub(r"\1\2\3/", url.strip()))):
        return url.strip().removeprefix("file://").rstrip("/").removesuffix(".git")
    server = urlsplit(address.server)
    return f"{server.hostname}{server.path}/{address.full_name}".lower()
