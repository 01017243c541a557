"""Tells a real raise from one that a test staged."""

from __future__ import annotations

import re
import warnings
from functools import lru_cache
from types import CodeType
from typing import Any, Iterator

from .report import read_file

_MOCK_LIBRARY = re.compile(
    r"/unittest/mock\.py$|-packages/(mock|flexmock|mockito|pretend|responses|requests_mock|respx)\b"
)


def is_forged(stack: list[tuple[Any, str | None]], culprit: str) -> bool:
    """`stack` holds each frame with its tree path, from the outermost to the raise."""
    places = [(path == culprit, path is not None, at) for at, (_, path) in enumerate(stack)]
    last = max(places)[-1]  # The culprit's innermost frame, or failing that the tree's.
    callers = [entry for entry in stack[:last] if entry[1] == culprit]
    return any(
        _is_borrowed(frame) if path else _MOCK_LIBRARY.search(frame.f_code.co_filename)
        for frame, path in [*callers, *stack[last:]]
    )


def _is_borrowed(frame: Any) -> bool:
    """Whether the frame runs code that the Python file it names does not hold."""
    file = frame.f_code.co_filename
    # Import hooks, such as pytest's and typeguard's, rewrite the modules that they load.
    loader = type(frame.f_globals.get("__loader__"))
    is_hooked = loader.__module__ not in ("builtins", "_frozen_importlib_external")
    if not file.endswith(".py") or (is_hooked and frame.f_globals.get("__file__") == file):
        return False
    return _fingerprint(frame.f_code) not in _fingerprints_in(file)


def _fingerprint(code: CodeType) -> object:
    strings = tuple(value for value in code.co_consts if isinstance(value, str))
    return code.co_firstlineno, code.co_code, code.co_names, strings


@lru_cache(maxsize=None)
def _fingerprints_in(file: str) -> frozenset[object]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            module = compile(read_file(file), file, "exec", dont_inherit=True)
    except (OSError, SyntaxError, ValueError):
        return frozenset()
    return frozenset(map(_fingerprint, _codes_in(module)))


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for value in code.co_consts:
        if isinstance(value, CodeType):
            yield from _codes_in(value)
