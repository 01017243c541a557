"""Where set-up may connect to."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_network

Address = IPv4Address | IPv6Address

_WEB_PORTS = (80, 443)

# Link-local ranges, and the addresses outside them where clouds serve credentials.
_METADATA = (
    *("169.254.0.0/16", "fe80::/10"),
    *("100.100.100.200", "168.63.129.16", "192.0.0.192", "fd00:ec2::/32", "fd20:ce::254"),
)
_PRIVATE = (
    *("0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "172.16.0.0/12"),
    *("192.0.0.0/24", "192.168.0.0/16", "198.18.0.0/15", "224.0.0.0/3"),
    *("::/96", "64:ff9b:1::/48", "2001::/32", "fc00::/7", "fec0::/10", "ff00::/8"),
)
_PRIVATE_NAMES = (".localhost", ".local", ".internal", ".localdomain", ".home.arpa")


@dataclass(frozen=True)
class Network:
    """With `hosts`, set-up reaches only those: `name`, `name:port` or `*.domain`."""

    enabled: bool = True
    hosts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Destination:
    host: str
    port: int

    @classmethod
    def of(cls, host: str, port: int) -> "Destination":
        return cls(host.lower().rstrip("."), port)

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def is_listed(network: Network, destination: Destination) -> bool:
    """Whether the name may be looked up at all: a look-up can carry data out too."""
    spellings = _spellings(destination)
    return network.enabled and (
        not network.hosts
        or any(
            spelling.endswith(host[1:]) if host.startswith("*.") else spelling == host
            for host in map(str.lower, network.hosts)
            for spelling in spellings
        )
    )


def refusal(
    network: Network,
    destination: Destination,
    addresses: Sequence[Address],
    indexes: Collection[Destination] = (),
    own_addresses: Collection[Address] = (),
) -> str | None:
    """Why set-up may not connect. With no `addresses`, only an upstream proxy knows the name."""
    if not is_listed(network, destination):
        return "it is not among the allowed hosts"
    addresses = [_unwrapped(address) for address in addresses]
    if any(_within(address, _METADATA) for address in addresses):
        return "it is a link-local or cloud metadata address"
    named = {host.lower() for host in network.hosts} & _spellings(destination)
    if named or destination in indexes:
        return None
    if any(_within(address, _PRIVATE) or address in own_addresses for address in addresses):
        return "it is on this machine or a private network"
    if not addresses and ("." not in destination.host or destination.host.endswith(_PRIVATE_NAMES)):
        return "it is a private name"
    return None


def _spellings(destination: Destination) -> set[str]:
    return {str(destination), *([destination.host] if destination.port in _WEB_PORTS else [])}


def _unwrapped(address: Address) -> Address:
    """The IPv4 address that an IPv6 one stands for, if any."""
    if isinstance(address, IPv4Address):
        return address
    if address in ip_network("64:ff9b::/96"):
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def _within(address: Address, networks: Sequence[str]) -> bool:
    return any(address in ip_network(network) for network in networks)
