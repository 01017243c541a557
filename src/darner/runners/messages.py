"""What a worker asks of a runner, and what it may hear back."""

import json
from collections.abc import Mapping
from typing import Any, Literal

import msgspec
import zstandard
from msgspec import Struct

from darner.records.patch import Patch
from darner.records.storing import from_document, to_document
from darner.runners.protocol import MAX_MESSAGE_BYTES
from darner.sandbox.interface import (
    CommandResult,
    Environment,
    Limits,
    NotPrepared,
    Prepared,
    SandboxError,
    ServicesFailed,
    ToolMissing,
)
from darner.sandbox.network import Network

_MAX_UNPACKED_BYTES = 8 * MAX_MESSAGE_BYTES
_ERRORS: Mapping[str, type[SandboxError]] = {
    kind.__name__: kind for kind in (ToolMissing, ServicesFailed, NotPrepared)
}


class _ForARun(Struct, tag=True, kw_only=True):
    """`run_id` is for the runner's log."""

    run_id: str | None = None


class Prepare(_ForARun):
    """`tree` is the name under which it was offered."""

    tree: str
    network: Network
    environment: Environment
    limits: Limits


class Run(_ForARun):
    """The fields of a `Job`."""

    tree: str
    environment: Environment
    commands: tuple[str, ...]
    patch: Patch
    services: str | None
    files: dict[str, bytes]
    variables: dict[str, str]
    limits: Limits


class Offer(_ForARun):
    """A tree, by the digests of its listing's pages."""

    tree: str
    pages: list[str]


class Keep(_ForARun):
    """Pieces of a tree, from `listings.bundle`."""

    bundle: bytes


class SetUp(Struct, tag=True):
    prepared: Prepared


class Ran(Struct, tag=True):
    results: tuple[CommandResult, ...]


class Lacks(Struct, tag=True):
    """The pieces to send next. With none, the runner has all that it was offered."""

    digests: list[str] = []


class NotDone(Struct, tag=True):
    """`declined`: the runner is stopping, or was told to drop the call."""

    why: Literal["unknown_tree", "declined"]


class Failed(Struct, tag=True):
    kind: str
    message: str

    @classmethod
    def of(cls, error: SandboxError) -> "Failed":
        return cls(type(error).__name__, str(error))

    def error(self) -> SandboxError:
        return _ERRORS.get(self.kind, SandboxError)(self.message)


Request = Prepare | Run | Offer | Keep
Reply = SetUp | Ran | Lacks | NotDone | Failed


def pack(message: Request | Reply) -> bytes:
    """The standard library's JSON, which alone keeps a file name that is not UTF-8."""
    text = json.dumps(to_document(message)).encode()
    packed = zstandard.compress(text, 1)
    if len(packed) > MAX_MESSAGE_BYTES or len(text) > _MAX_UNPACKED_BYTES:
        limit = f"{MAX_MESSAGE_BYTES // 2**20} MB"
        raise SandboxError(f"The job or its results are over a runner's limit of {limit}, packed.")
    return packed


def read_request(packed: bytes) -> Request:
    request: Request = _unpack(packed, Request)
    return request


def read_reply(packed: bytes) -> Reply:
    reply: Reply = _unpack(packed, Reply)
    return reply


def _unpack(packed: bytes, kind: Any) -> Any:
    try:
        if not 0 < zstandard.frame_content_size(packed) <= _MAX_UNPACKED_BYTES:
            raise ValueError
        return from_document(json.loads(zstandard.decompress(packed)), kind)
    except (zstandard.ZstdError, msgspec.ValidationError, ValueError, RecursionError):
        raise SandboxError("A message between the runner and the worker cannot be read.") from None
