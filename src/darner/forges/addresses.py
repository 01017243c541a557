"""Finds the server and the repository in a git URL, or in an issue's."""

import re
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

GITHUB = "https://github.com"

_MAX_LENGTH = 2000
_SCP = re.compile(r"(?:[^@/:]+@)?(\[[0-9a-fA-F:]+\]|[^@/:]{2,}):(?!//)(.+)")
_HOST = re.compile(r"\w[\w.-]*|[0-9a-f:]+", re.ASCII)
_PART = re.compile(r"(?!\.\.?$)[\w.~-]+", re.ASCII)
_ISSUE = re.compile(r"(.+)/issues/([1-9][0-9]{0,9})")
# A page's URL would read as the repository `pull/12`, on a forge that is served under a folder.
_PAGES = {"pull", "pulls", "issues", "commit", "commits", "tree", "blob", "src", "actions"}
_USUAL_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Address:
    # The web address, with the folder that the forge is served under and no last slash.
    server: str
    full_name: str
    # An issue's.
    number: int | None = None


def parse_address(url: str) -> Address | None:
    """None for anything else, such as a folder. A login in the URL is dropped.

    An ssh address does not name its web server, which is taken to be https on the same host.
    """
    url = url.strip()
    if len(url) > _MAX_LENGTH or (found := _split(url)) is None:
        return None
    server, path = found
    issue = _ISSUE.fullmatch(path) if url.lower().startswith("http") else None
    if issue and "/" in issue[1]:
        path, number = issue[1], int(issue[2])
    else:
        path, number = path.removesuffix(".git"), None
    parts = path.split("/")
    if len(parts) < 2 or not all(map(_PART.fullmatch, parts)) or _PAGES & set(parts[2:-1]):
        return None
    return Address("/".join([server, *parts[:-2]]), "/".join(parts[-2:]), number)


def server_address(url: str) -> str | None:
    """A forge's web address, as `parse_address` spells it."""
    address = parse_address(f"{url.strip().rstrip('/')}/owner/name")
    return address.server if address and _is_web(url) else None


def is_on(url: str, address: Address, server: str) -> bool:
    """An ssh address names only the host."""
    if _is_web(url):
        return address.server == server
    return urlsplit(address.server).hostname == urlsplit(server).hostname


def is_this_machine(host: str) -> bool:
    """By its spelling. Neither a forge nor a reader of one can reach such a host."""
    try:
        address = ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified


def _is_web(url: str) -> bool:
    return url.strip().lower().startswith(("http://", "https://"))


def _split(url: str) -> tuple[str, str] | None:
    """The server's origin, and the path on it."""
    scp = _SCP.fullmatch(url)
    try:
        parts = urlsplit(f"ssh://{scp[1]}/{scp[2]}" if scp else url)
        host, port = parts.hostname or "", parts.port
    except ValueError:
        return None
    if parts.scheme not in (*_USUAL_PORTS, "ssh", "git+ssh", "git") or not _HOST.fullmatch(host):
        return None
    host = f"[{host}]" if ":" in host else host
    if parts.scheme not in _USUAL_PORTS:
        # GitHub's host for ssh over port 443.
        return f"https://{'github.com' if host == 'ssh.github.com' else host}", parts.path.strip(
            "/"
        )
    suffix = "" if port in (None, _USUAL_PORTS[parts.scheme]) else f":{port}"
    return f"{parts.scheme}://{host}{suffix}", parts.path.strip("/")
