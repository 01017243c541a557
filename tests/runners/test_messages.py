import os

import pytest
import zstandard

from darner.records.patch import Change, Patch
from darner.runners import messages
from darner.sandbox.interface import CommandResult, Environment, Limits, SandboxError


def test_names_that_are_not_utf8_survive():
    odd = "caf\udce9\0"
    patch = Patch.of([Change(odd, None, b"\xff")])
    environment = Environment(inputs=(odd,), variables={odd: odd})
    run = messages.Run("t", environment, (odd,), patch, None, {odd: b"\0"}, {}, Limits())
    ran = messages.Ran((CommandResult(odd, None, odd, 1.5, "time", {odd: b"\xff"}),))
    assert messages.read_request(messages.pack(run)) == run
    assert messages.read_reply(messages.pack(ran)) == ran


@pytest.mark.parametrize("text", [b"", b"{", b"[]", b'{"type": "Run"}', b"[" * 10**5])
def test_an_answer_that_makes_no_sense_is_the_sandboxs_error(text):
    for packed in (text, zstandard.compress(text)):
        with pytest.raises(SandboxError, match="cannot be read"):
            messages.read_reply(packed)


def test_sizes_are_bounded_both_ways(monkeypatch):
    roomy = messages.pack(messages.Lacks(["0" * 5000]))
    monkeypatch.setattr(messages, "MAX_MESSAGE_BYTES", 1000)
    with pytest.raises(SandboxError, match="over a runner's limit"):
        messages.pack(messages.Keep(os.urandom(2000)))
    monkeypatch.setattr(messages, "_MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(SandboxError, match="cannot be read"):
        messages.read_reply(roomy)
