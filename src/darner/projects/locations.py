"""Reads a repository's address: where it is, which repository it is, and any login in it."""

import posixpath
import re
from base64 import b64encode
from dataclasses import dataclass, field
from urllib.parse import unquote

from darner.forges.addresses import parse_address
from darner.git.transport import Remote
from darner.records.problem import Problem

_WEB = re.compile(r"(?P<scheme>https?://)(?:(?P<login>[^/]*)@)?(?P<rest>.*)", re.I | re.S)
_UNCLEAR = re.compile(r"\w+://[^/]++/.*@|https?://(?>(?:[^/]*@)?).*[?#]", re.I | re.S)
# GitHub, GitLab and Gitea take a token as the password of any user.
_ANY_USER = "x-access-token"


@dataclass(frozen=True)
class Location:
    url: str
    # The same for every spelling of one repository's address.
    identity: str
    full_name: str
    # `USER:PASSWORD`
    login: str | None = field(default=None, repr=False)


def locate(address: str, token: str | None = None) -> Location:
    """`token` is a token or `USER:PASSWORD`. No message repeats the address before it is clean."""
    url, login = address.strip(), None
    if _UNCLEAR.match(url):
        raise Problem(
            "The repository's URL holds a query, or a password with a slash in it.",
            "Give the plain address, and the token apart from it.",
        )
    if web := _WEB.fullmatch(url):
        url = web["scheme"].lower() + web["rest"].rstrip("/")
        login = _login(unquote(web["login"] or ""), (token or "").strip())
    elif token:
        raise Problem("A token opens only an http or https URL.", "Give that, or no token.")
    elif url.startswith(("/", "file:///")):
        url = posixpath.normpath(unquote(url[7:]) if url.startswith("file:") else url)
    remote_of(url, login)
    if forge := parse_address(url):
        return Location(url, f"{forge.server}/{forge.full_name}".lower(), forge.full_name, login)
    identity = url.removesuffix(".git").rstrip("/")
    return Location(url, identity, re.split("[/:]", identity)[-1] or url, login)


def _login(in_url: str, token: str) -> str | None:
    if not (in_url + token).isprintable():
        raise Problem("The token holds a line break or control character.", "Copy it again.")
    if token:
        return token if ":" in token else f"{in_url.partition(':')[0] or _ANY_USER}:{token}"
    return (in_url if ":" in in_url else f"{in_url}:") if in_url else None


def remote_of(url: str, login: str | None) -> Remote:
    return Remote(url, f"Basic {b64encode(login.encode()).decode()}" if login else "")
