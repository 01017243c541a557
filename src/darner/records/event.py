"""One occurrence of an error, whatever format it came in."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True, slots=True)
class Frame:
    """`file` is as the trace prints it. `code` is the line's text, when the trace has it."""

    file: str
    line: int | None = None
    function: str | None = None
    column: int | None = None
    code: str | None = None
    variables: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Raised:
    """One exception. Frames run from the outermost call to the place that raised."""

    type: str | None
    message: str
    frames: tuple[Frame, ...] = ()


@dataclass(frozen=True, slots=True)
class Event:
    """`chain` runs from the first cause to the exception raised last; a log line has none."""

    chain: tuple[Raised, ...] = ()
    message: str = ""
    platform: str | None = None
    source: Literal["runtime", "build"] = "runtime"
    release: str | None = None
    environment: str | None = None
    request: Mapping[str, Any] = field(default_factory=dict)
    breadcrumbs: tuple[str, ...] = ()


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
