"""Verifies a webhook. It only wakes the poll, so nothing else in it is read."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

import msgspec

from darner.records.problem import Problem
from darner.records.signatures import is_signed

# GitHub sends nothing larger.
MAX_BODY_BYTES = 25 * 1024 * 1024
# Gitea and Forgejo send GitHub's headers beside their own.
_DELIVERY = ("x-forgejo-delivery", "x-gitea-delivery", "x-github-delivery")


class BadSignature(Problem):
    """The delivery does not come from someone who holds the secret."""


@dataclass(frozen=True)
class Delivery:
    # No forge signs it, so it tells only an honest repeat.
    id: str
    # As in RepositoryFacts. None for an event about no one repository.
    repository_id: str | None


class _Repository(msgspec.Struct):
    id: int


class _Payload(msgspec.Struct):
    repository: _Repository | None = None


def read_delivery(secret: str, headers: Mapping[str, str], body: bytes) -> Delivery:
    """`body` is the bytes as they came. Header names can be in any case."""
    if len(body) > MAX_BODY_BYTES:
        raise Problem("The webhook is larger than 25 MB.", "Nothing is lost: darner also polls.")
    named = {name.lower(): value for name, value in headers.items()}
    if not is_signed(body, named.get("x-hub-signature-256", ""), secret, "sha256="):
        raise BadSignature(
            "The webhook's signature is wrong.", "Set the same secret on both sides."
        )
    try:
        repository = msgspec.json.decode(body, type=_Payload).repository
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise Problem(
            "The webhook is not a forge's JSON.", "Set its content type to application/json."
        ) from None
    sent_id = next(filter(None, map(named.get, _DELIVERY)), "")[:100]
    return Delivery(
        sent_id or hashlib.sha256(body).hexdigest(), str(repository.id) if repository else None
    )
