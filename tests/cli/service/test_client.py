import pytest

from darner.cli.service.client import is_plain_loopback


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("http://127.0.0.1:8740", True),
        ("http://[::1]:8740", True),
        ("http://localhost", True),
        ("http://LOCALHOST/darner", True),
        ("http://127.example.com", False),
        ("https://localhost:8443", False),
        ("http://[", False),
    ],
)
def test_only_plain_http_to_this_machine_passes_the_proxy_by(url, expected):
    assert is_plain_loopback(url) is expected
