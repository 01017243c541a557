"""Whether a pull request may link to its run's page."""

from ipaddress import ip_address
from urllib.parse import quote, urlsplit

from darner.forges.addresses import is_this_machine

# Names under these are reserved for, or by custom used in, private networks.
_INSIDE = (
    *("arpa", "corp", "example", "home", "internal", "intranet", "invalid", "lan", "local"),
    *("localdomain", "private", "svc", "test"),
)
# A label anywhere in a name that says the same.
_INSIDE_LABELS = frozenset({"corp", "internal", "intra", "intranet", "lan", "local", "vpn"})


def run_link(server_url: str, run_id: str, *, private: bool) -> str | None:
    """`private` is the repository's. No other shows the address of a private network."""
    try:
        host = (urlsplit(server_url).hostname or "").rstrip(".")
    except ValueError:
        return None
    if not host or is_this_machine(host) or not (private or _is_on_the_internet(host)):
        return None
    return quote(f"{server_url}/runs/{run_id}", safe=":/%[]")


def _is_on_the_internet(host: str) -> bool:
    """Judged by its spelling alone."""
    try:
        return ip_address(host).is_global
    except ValueError:
        *labels, top = host.split(".")
    is_inside = top in _INSIDE or not _INSIDE_LABELS.isdisjoint(labels) or host.endswith(".ts.net")
    return bool(labels) and not top.isdigit() and not is_inside
