from base64 import b64encode, urlsafe_b64encode

from darner.projects.vault import Vault


def test_a_key_may_be_in_either_alphabet_of_base64():
    raw = b"\xfb\xff" * 16
    assert {*b"+/"} <= {*b64encode(raw)}
    assert Vault(urlsafe_b64encode(raw)).open(Vault(b64encode(raw) + b"\n").seal("é")) == "é"
