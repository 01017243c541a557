"""One occurrence of an error, whatever format it came in."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True, slots=True)
class Frame:
    """`file` is as the trace prints it. `code` is the line's text, when the trace has it.

    `before` and `after` are the lines around it. `module` is a Java class, a Go package or
    the like. `in_app` is an SDK's guess, often absent or wrong. `debug_id` names a source map.
    """

    file: str
    line: int | None = None
    function: str | None = None
    column: int | None = None
    code: str | None = None
    variables: Mapping[str, Any] = field(default_factory=dict)
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    module: str | None = None
    in_app: bool | None = None
    debug_id: str | None = None


@dataclass(frozen=True, slots=True)
class Raised:
    """One exception. Frames run from the outermost call to the place that raised."""

    type: str | None
    message: str
    frames: tuple[Frame, ...] = ()


@dataclass(frozen=True, slots=True)
class Event:
    """`chain` runs from the first cause to the exception raised last; a log line has none.

    `message` is what was logged, and `template` the same before its values were filled in.
    `request` may hold `method`, `url`, `query`, `body`, `headers` and `cookies`, unredacted.
    `time` is in seconds since 1970.
    """

    chain: tuple[Raised, ...] = ()
    message: str = ""
    platform: str | None = None
    source: Literal["runtime", "build"] = "runtime"
    release: str | None = None
    environment: str | None = None
    request: Mapping[str, Any] = field(default_factory=dict)
    breadcrumbs: tuple[str, ...] = ()
    template: str | None = None
    fingerprint: tuple[str, ...] = ()
    id: str | None = None
    time: float | None = None

    @property
    def last(self) -> Raised:
        """The exception raised last, or else the message with no type and no frames."""
        return self.chain[-1] if self.chain else Raised(None, self.message)

    @property
    def is_exception(self) -> bool:
        """False for a logged message, even one that carries the stack of the logging call."""
        if self.source == "build" or not self.chain:
            return False
        return self.last.type is not None or not self.message


@dataclass(frozen=True, slots=True)
class MappedFrame:
    """A frame found in a tree. `line` is where its code stands there, which may have moved.

    `verified` says that the frame's own code was found at that line. `rivals` are other
    paths that fit as well as `path`.
    """

    frame: Frame
    path: str
    line: int | None
    verified: bool = False
    rivals: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class MappedError:
    """An event laid against a tree.

    `frames` has one entry for each frame of each link in the chain, None where the frame
    is not the repository's. `culprit` is the innermost mapped frame of `raised`: the last
    link that has one.
    """

    event: Event
    frames: tuple[tuple[MappedFrame | None, ...], ...]
    raised: Raised
    culprit: MappedFrame
