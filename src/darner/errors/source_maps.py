"""Turns the frames of built JavaScript back into frames of its source."""

import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from darner.errors.frames import path_parts, plain_path
from darner.errors.minified import is_minified
from darner.records.event import Event, Frame, Raised
from darner.records.problem import Problem

if TYPE_CHECKING:
    from symbolic.sourcemapcache import SourceMapCache, SourceMapCacheToken

_CONTEXT_LINES = 5
_DEBUG_ID = re.compile(rb'(?:"debug_?[iI]d": ?"|//# debugId=)([0-9a-fA-F-]{32,36})')


@dataclass(frozen=True)
class SourceMap:
    """`script` is the path of the built file. `load` returns its content, if any, and the map's."""

    script: str
    load: Callable[[], tuple[bytes, bytes]]

    @cached_property
    def debug_id(self) -> str | None:
        found = next(filter(None, map(_DEBUG_ID.search, self.load())), None)
        return _bare_id(found[1].decode()) if found else None

    @cached_property
    def _cache(self) -> "SourceMapCache":
        try:
            from symbolic.exceptions import SymbolicError
            from symbolic.sourcemapcache import SourceMapCache
        except ImportError:
            raise Problem(
                "Reading source maps needs the symbolic package.", "Run `pip install symbolic`."
            ) from None
        try:
            return SourceMapCache.from_bytes(*self.load())
        except SymbolicError:
            raise Problem(
                f"The source map of {self.script} is malformed.", "Build it again."
            ) from None

    def token(self, frame: Frame) -> "SourceMapCacheToken | None":
        line, column = frame.line or 0, frame.column or 0
        if not (0 < line < 2**32 and 0 < column < 2**32):
            return None
        token = self._cache.lookup(line, column, _CONTEXT_LINES)
        return token if token and token.src else None


def _bare_id(debug_id: str) -> str:
    return debug_id.replace("-", "").lower()


class SourceMaps:
    def __init__(self, maps: Sequence[SourceMap]) -> None:
        self._maps = maps
        self._chosen: dict[tuple[str, str | None], SourceMap | None] = {}

    def restore(self, event: Event) -> Event:
        """Frames that have no map stay as they are."""
        return replace(event, chain=tuple(map(self._restored, event.chain)))

    def _restored(self, raised: Raised) -> Raised:
        frames = []
        called = None
        for frame in raised.frames:
            source_map = self._map_for(frame)
            token = source_map.token(frame) if source_map else None
            frames.append(_original(frame, token, called) if token else frame)
            called = token.name if token else None
        return replace(raised, frames=tuple(frames))

    def _map_for(self, frame: Frame) -> SourceMap | None:
        key = frame.file, frame.debug_id
        if key not in self._chosen:
            self._chosen[key] = self._choose(frame)
        return self._chosen[key]

    def _choose(self, frame: Frame) -> SourceMap | None:
        maps = self._maps
        if frame.debug_id:
            if same := [one for one in maps if one.debug_id == _bare_id(frame.debug_id)]:
                return same[0]
            # A map with another id is of another build, whatever its name.
            maps = [one for one in maps if not one.debug_id]
        parts = path_parts(frame)
        for start in range(max(len(parts) - 20, 0), len(parts)):
            suffix = "/".join(("", *parts[start:]))
            if named := [one for one in maps if f"/{one.script}".endswith(suffix)]:
                return named[0] if len(named) == 1 else None
        return None


def _original(frame: Frame, token: "SourceMapCacheToken", called: str | None) -> Frame:
    """Without the built file, a function's name is known only from the call to it."""
    named = token.function_name not in (None, "<unknown>", "<anonymous>")
    function = token.function_name if named else None
    if token.function_name in (None, "<unknown>") and frame.function:
        function = called or (None if is_minified(frame) else frame.function)
    return Frame(
        file=_source_path(frame, token.src or ""),
        line=token.line,
        column=token.col,
        function=function,
        code=(token.context_line or "").strip() or None,
        before=tuple(line.rstrip("\r\n") for line in token.pre_context),
        after=tuple(line.rstrip("\r\n") for line in token.post_context),
        variables=frame.variables,
    )


def _source_path(frame: Frame, source: str) -> str:
    """A map names its sources from the built file's folder, or by a bundler's URL."""
    if "://" in source or source.startswith("/"):
        return plain_path(source).removeprefix("./")
    path = posixpath.normpath(posixpath.join(posixpath.dirname(plain_path(frame.file)), source))
    return path.lstrip("/") if frame.file.startswith("http") else path
