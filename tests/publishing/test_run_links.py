import pytest

from darner.publishing.handover import Terms
from darner.publishing.run_links import run_link
from darner.publishing.texts import Texts
from tests.kit.handovers import TREE, handover
from tests.kit.scripted import redactor

NOBODY = ["", "http://127.0.0.1:8740", "http://localhost", "http://a.localhost", "http://[::1]:1"]
INSIDE = [
    "http://10.1.2.3:8740",
    "http://100.64.0.9",
    "http://[fd00::1]",
    "http://darner",
    "https://darner.internal.",
    "https://darner.corp.example.org",
    "https://box.tail1.ts.net",
]
OUTSIDE = ["https://darner.example.org", "https://example.org:8443/darner"]


@pytest.mark.parametrize("url", [*NOBODY, "http://0.0.0.0:1", "http://[", *INSIDE, *OUTSIDE])
@pytest.mark.parametrize("private", [True, False])
def test_a_run_is_linked_only_where_its_address_may_be_seen(url, private):
    is_linked = url in OUTSIDE or (private and url in INSIDE)
    assert run_link(url, "1", private=private) == (f"{url}/runs/1" if is_linked else None)


@pytest.mark.parametrize("private", [True, False])
def test_a_private_description_and_a_public_review_note_carry_the_link(private):
    texts = Texts(handover(), Terms(server_url=OUTSIDE[0]), TREE, private, redactor())
    link = f"]({OUTSIDE[0]}/runs/run-1)"
    assert (link in texts.description("fix"), link in texts.review) == (private, not private)
