"""Finds the source maps in a build's output."""

import base64
import binascii
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from darner.errors.source_maps import SourceMap, SourceMaps
from darner.records.problem import Problem

_SCRIPTS = (".js", ".mjs", ".cjs", ".bundle", ".jsbundle")
_INLINE = re.compile(rb"//# sourceMappingURL=data:application/json[^,]{0,40};base64,([\w+/=]+)\s*$")


def find_source_maps(paths: Sequence[Path]) -> SourceMaps:
    """Each path is a map, a script that holds its map, or a folder of either."""
    maps = {one.script: one for path in paths for one in maps_in(path)}
    return SourceMaps(list(maps.values()))


def maps_in(path: Path) -> list[SourceMap]:
    try:
        found = {one.script: one for one in _maps_under(path)}
    except OSError as error:
        raise Problem(f"Cannot read {path}: {error.strerror}.", "Check the path.") from None
    if not found:
        raise Problem(f"{path} holds no source map.", "Name a .map file or the build's folder.")
    return list(found.values())


def _maps_under(path: Path) -> Iterator[SourceMap]:
    path.stat()
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if "node_modules" in file.relative_to(path).parts or not file.is_file():
            continue
        script = file.absolute()
        if file.suffix == ".map":
            script = script.with_suffix("")
        elif file.suffix not in _SCRIPTS or not (
            _beside(file).is_file() or _inline(file.read_bytes())
        ):
            continue
        yield SourceMap(script.as_posix(), partial(_load, script))


def _beside(script: Path) -> Path:
    return script.with_name(f"{script.name}.map")


def _inline(script: bytes) -> bytes:
    found = _INLINE.match(script, max(script.rfind(b"//# sourceMappingURL="), 0))
    try:
        return base64.b64decode(found[1]) if found else b""
    except binascii.Error:
        return b""


def _load(script: Path) -> tuple[bytes, bytes]:
    code = script.read_bytes() if script.is_file() else b""
    source_map = _beside(script).read_bytes() if _beside(script).is_file() else _inline(code)
    return code, source_map.removeprefix(b"\xef\xbb\xbf")
