from ipaddress import IPv4Address, IPv6Address, ip_address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from darner.sandbox.network import Destination, Network, refusal

SITE = Destination.of("Packages.Test.", 443)
PUBLIC = "198.51.100.7"


def allows(addresses, network=Network(), destination=SITE, **known):  # noqa: B008
    found = [ip_address(address) for address in addresses.split()]
    return refusal(network, destination, found, **known) is None


@pytest.mark.parametrize(
    "address",
    "127.0.0.1 0.0.0.0 10.1.2.3 172.17.0.1 192.168.0.1 100.64.0.1 ::1 :: fd12::1".split(),  # noqa: SIM905
)
def test_a_private_address_is_for_named_hosts_only(address):
    assert not allows(address)
    assert not allows(f"{PUBLIC} {address}")
    assert not allows(address, Network(hosts=("*.test",)))
    assert not allows(address, indexes={Destination("packages.test", 22)})
    assert allows(address, indexes={SITE})
    assert allows(address, Network(hosts=("packages.test",)))


@pytest.mark.parametrize(
    "address", ["169.254.169.254", "fe80::1", "fd00:ec2::254", "100.100.100.200", "168.63.129.16"]
)
def test_metadata_is_refused_even_under_an_indexs_name(address):
    assert not allows(address, Network(hosts=("packages.test",)), indexes={SITE})


def test_a_public_address_is_allowed_unless_it_is_this_machines():
    assert allows(PUBLIC)
    assert not allows(PUBLIC, own_addresses={ip_address(PUBLIC)})
    assert not allows(PUBLIC, Network(enabled=False))


@pytest.mark.parametrize(
    ("host", "allowed"),
    [
        ("packages.test", True),
        ("PACKAGES.test:443", True),
        ("*.test", True),
        ("packages.test:8443", False),
        ("*.packages.test", False),
        ("ages.test", False),
    ],
)
def test_a_list_of_hosts_shuts_out_all_others(host, allowed):
    assert allows(PUBLIC, Network(hosts=(host,)), indexes={SITE}) == allowed


def test_a_name_that_only_the_upstream_proxy_knows_must_look_public():
    assert allows("")
    assert not allows("", destination=Destination("intranet", 80))
    assert not allows("", destination=Destination("db.corp.internal", 80))


@given(st.ip_addresses(v=4) | st.ip_addresses(network="127.0.0.0/8"))
def test_an_ipv4_address_is_judged_alike_however_ipv6_spells_it(address: IPv4Address):
    six_to_four = IPv6Address(b"\x20\x02" + address.packed + bytes(10))
    spellings = [f"::ffff:{address}", f"64:ff9b::{address}", str(six_to_four)]
    assert {allows(spelling) for spelling in spellings} == {allows(str(address))}
