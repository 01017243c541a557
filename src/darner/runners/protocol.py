"""What a runner and a server say to each other over HTTP, as MessagePack.

A runner joins, then asks for news again and again, and answers each call that the news brings.
The server passes calls and answers on unread.
"""

from typing import Annotated

from msgspec import Meta, Struct

PROTOCOL = 1
"""Goes up with any change here or in `messages` that an older side would get wrong."""

PATHS = "/v1/runner/"
MAX_MESSAGE_BYTES = 32 * 2**20
MAX_SLOTS = 256
NEWS_SECONDS = 10
"""A server that has no news says so after this long."""

Id = Annotated[str, Meta(pattern=r"^[0-9a-f-]{36}\Z")]
_Ids = Annotated[frozenset[Id], Meta(max_length=3000)]
_Label = Annotated[str, Meta(pattern=r"^[ -~]{1,64}\Z")]


class Hello(Struct):
    protocol: int
    process_id: Id
    version: _Label
    sandbox: _Label
    slots: Annotated[int, Meta(ge=1, le=MAX_SLOTS)]
    runs_images: bool


class Welcome(Struct):
    name: str


class Standing(Struct):
    """`ending` are those of the calls in `held` that the runner has been told to drop."""

    process_id: Id
    held: _Ids = frozenset()
    ending: _Ids = frozenset()
    stopping: bool = False


class Call(Struct):
    id: str
    request: bytes


class News(Struct):
    call: Call | None = None
    drop: frozenset[str] = frozenset()
