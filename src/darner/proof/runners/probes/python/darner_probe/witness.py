"""Sees exceptions of the watched type as the interpreter raises them."""

from __future__ import annotations

import atexit
import json
import sys
import threading
from collections import Counter
from typing import Any

from . import running
from .forgery import is_forged
from .report import PROBES, read_file, tree_path, write

_watch = json.loads(read_file(f"{PROBES}/watch.json"))
_TYPE, _CULPRIT = _watch["type"], _watch["path"]

_SIGHTINGS, _SITES, _PER_SITE_AND_TEST = 300, 300, 5
_INNER_FRAMES, _FRAMES, _MESSAGE_CHARS, _REMEMBERED = 40, 80, 2000, 3000
# Where the stack overflows there is no room to work, so it is recorded this many frames further up.
_HEADROOM = 50
# The ids that Python has not set aside for debuggers, coverage, profilers and optimisers.
_FREE_TOOL_IDS = (4, 3)

_tracing = True
_paths: dict[str, str | None] = {}
_written: set[object] = set()
_repeats: set[object] = set()
_sites: set[object] = set()
_counts: Counter[object] = Counter()
_held: dict[object, dict[str, Any]] = {}


def start() -> None:
    global _tracing
    monitoring = getattr(sys, "monitoring", None)
    free = [tool for tool in _FREE_TOOL_IDS if monitoring and not monitoring.get_tool(tool)]
    if monitoring and free:
        _tracing = False
        monitoring.use_tool_id(free[0], "darner")
        monitoring.register_callback(free[0], monitoring.events.RAISE, _on_raise)
        monitoring.set_events(free[0], monitoring.events.RAISE)
    begin_test()
    atexit.register(_at_exit)
    write("sightings", kind="watching")


def begin_test() -> tuple[Any, Any] | None:
    """A thread has one tracer, so a test takes it back from coverage. Returns what it displaced."""
    _held.clear()
    _repeats.clear()
    if not _tracing:
        return None
    displaced = sys.gettrace(), getattr(threading, "_trace_hook", None)
    threading.settrace(_on_call)
    sys.settrace(_on_call)
    if _TYPE == "RecursionError":
        sys.setprofile(_resume_tracing)
    return displaced


def end_test(displaced: tuple[Any, Any] | None) -> None:
    if running.failed:
        _account_for_failure()
    if displaced and displaced[0]:
        sys.settrace(displaced[0])
        threading.settrace(displaced[1])


def _at_exit() -> None:
    # Under a runner, each failed test has been accounted for.
    if not running.began:
        _account_for_failure()


def _account_for_failure() -> None:
    _write_held()
    if _tracing and sys.gettrace() is not _on_call:
        write("sightings", kind="blind")


def _write_held() -> None:
    while _held:
        write("sightings", **_held.popitem()[1])


def _on_raise(code: Any, offset: int, error: BaseException) -> None:
    try:
        if type(error).__name__ == _TYPE:
            _see(error, sys._getframe(1), error.__traceback__)
    except Exception:  # It would replace the program's own exception.
        pass


def _on_call(frame: Any, event: str, argument: Any) -> Any:
    if _TYPE == "RecursionError":
        _descend(5)  # Overflow a few frames early, while `_resume_tracing` still has room.
    frame.f_trace_lines = False
    return _on_frame_event


def _descend(levels: int) -> None:
    if levels:
        _descend(levels - 1)


def _on_frame_event(frame: Any, event: str, argument: Any) -> Any:
    try:
        if event == "exception" and argument[0].__name__ == _TYPE:
            _see(argument[1], frame, argument[2])
    except Exception:  # It would replace the program's own exception.
        pass
    return _on_frame_event


def _resume_tracing(frame: Any, event: str, argument: Any) -> None:
    """Python drops a tracer that raises, as this one must when the stack overflows."""
    try:
        if event == "return" and sys.gettrace() is None:
            sys.settrace(_on_call)
    except RecursionError:
        pass


def _path(frame: Any) -> str | None:
    name = frame.f_code.co_filename
    if name not in _paths:
        _paths[name] = tree_path(name)
    return _paths[name]


def _is_repeat(error: BaseException, frame: Any, traceback: Any) -> bool:
    """A short cut for loops: the culprit raised this already in this test, for the same caller."""
    if _path(frame) != _CULPRIT or not frame.f_back or (traceback and traceback.tb_next):
        return False
    caller = frame.f_back
    raised = id(frame.f_code), frame.f_lasti, id(caller.f_code), caller.f_lasti, _message(error)
    if raised in _repeats:
        return True
    if len(_repeats) < _REMEMBERED:
        _repeats.add(raised)
    return False


def _see(error: BaseException, frame: Any, traceback: Any) -> None:
    """Called in each frame that the error passes, from the raise outwards."""
    if _is_repeat(error, frame, traceback):
        return
    passed: list[tuple[Any, int]] = []
    while traceback:
        if traceback.tb_frame is not frame or passed:
            passed.append((traceback.tb_frame, traceback.tb_lineno))
        traceback = traceback.tb_next
    # An error from another thread or task, or from compiled code, reaches the culprit only now.
    arrives = _path(frame) == _CULPRIT and all(_path(inner) != _CULPRIT for inner, _ in passed)
    overflowed = isinstance(error, RecursionError) and len(passed) == _HEADROOM
    # A library may catch its own error, so that one counts only once it arrives.
    is_raised_here = not passed and (_path(frame) or isinstance(error, RecursionError))
    if not (is_raised_here or arrives or overflowed):
        return
    stack = []
    while frame:
        stack.append((frame, frame.f_lineno))
        frame = frame.f_back
    stack = [
        (each, line)
        for each, line in [*reversed(stack), *passed]
        if not each.f_code.co_filename.startswith(PROBES)
    ]
    if _path(stack[-1][0]) or any(_path(each) == _CULPRIT for each, _ in stack):
        _record(error, stack)


def _record(error: BaseException, stack: list[tuple[Any, int]]) -> None:
    outer = [entry for entry in stack[:-_INNER_FRAMES] if _path(entry[0])]
    kept = [*outer, *stack[-_INNER_FRAMES:]][-_FRAMES:]
    frames = tuple(
        (_path(frame) or frame.f_code.co_filename, line, frame.f_code.co_name)
        for frame, line in kept
    )
    message = _message(error)
    if (running.test, message, frames) in _written:
        return
    kind = type(error)
    module = "" if kind.__module__ in ("builtins", "__main__") else f"{kind.__module__}."
    sighting = {
        "kind": "sighting",
        "type": module + kind.__qualname__,
        "message": message,
        "frames": frames,
        "forged": is_forged([(frame, _path(frame)) for frame, _ in kept], _CULPRIT),
        "test": running.test,
    }
    site = frames[-1], tuple(entry for entry in frames if entry[0] == _CULPRIT)[-2:]
    is_new = bool(site[1]) and site not in _sites and len(_sites) < _SITES
    has_room = len(_written) < _SIGHTINGS and _counts[site, running.test] < _PER_SITE_AND_TEST
    if is_new or has_room:
        _sites.update([site] if is_new else [])
        _counts[site, running.test] += 1
        _written.add((running.test, message, frames))
        write("sightings", **sighting)
    elif site in _held or len(_held) < _SITES:
        # The raise that matters ends the loop, so a site's latest is kept in case the test fails.
        _held[site] = sighting


def _message(error: BaseException) -> str:
    try:
        return str(error)[:_MESSAGE_CHARS]
    except RecursionError:
        raise
    except Exception:
        return "<exception str() failed>"
