"""The first message of a fix."""

import re
from collections.abc import Callable, Sequence

from darner.fixing.briefing.code import code_around
from darner.fixing.briefing.error_text import describe_error
from darner.fixing.briefing.mentions import function_at, mentions, missing_name
from darner.fixing.briefing.nearest_tests import describe_tests, nearest_tests
from darner.fixing.guidance import Guidance
from darner.fixing.hiding import with_source_hidden
from darner.fixing.lookups import read
from darner.fixing.shelf import Shelf
from darner.fixing.wording import prompt
from darner.git.diffs import write_diff
from darner.records.build import BuildError
from darner.records.event import MappedError, MappedFrame
from darner.records.excerpts import excerpt, one_line
from darner.records.patch import Patch
from darner.records.proof import BuildTrial
from darner.records.resource import Resource
from darner.records.task import Task

_PARENT_CHARACTERS = 12_000

History = Callable[[str, int], Sequence[str]]
"""The latest commits to the lines around a line of a file, as one line of text each."""


def opening_message(
    task: Task,
    shelf: Shelf,
    guidance: Guidance,
    resource: Resource,
    history: History,
    *,
    script: str | None,
    head_is_newer: bool,
    trial: BuildTrial | None = None,
) -> str:
    """`script` is the file name of the proof script, where there are no tests to add to."""
    common = {
        "task": task,
        "resource": resource,
        "script": script,
        "head_is_newer": head_is_newer,
        "earlier": write_diff(task.earlier),
        **parent_facts(task, shelf),
    }
    if task.error is None:
        return _without_error(task, shelf, guidance, resource, trial, common)
    frames = innermost_first(task.error)
    code = code_around(shelf, places_of(task))
    words = _words(task.error, frames)
    paths = [frame.path for frame in frames]
    tests = [] if script else nearest_tests(shelf, paths, words, resource.root)
    culprit = task.error.culprit
    named = [missing_name(task.error), function_at(shelf, culprit.path, culprit.line or 1)]
    return prompt(
        "error",
        error=describe_error(task.error),
        code=str(code),
        mentions=mentions(code, named),
        tests=describe_tests(shelf, tests, words) if tests else "",
        commits=[one_line(shelf.hide(c), 120) for c in history(culprit.path, culprit.line or 1)],
        guidance=guidance.for_paths([*code.chosen, *tests[:1]]),
        **common,
    )


def _without_error(
    task: Task,
    shelf: Shelf,
    guidance: Guidance,
    resource: Resource,
    trial: BuildTrial | None,
    common: dict[str, object],
) -> str:
    build, error = task.build, trial.goal.error if trial else None
    code = code_around(shelf, places_of(task, error))
    paths = list(code.chosen)
    words = [name for path, line in places_of(task) if (name := function_at(shelf, path, line))]
    has_tests = paths and not (trial or common["script"])
    tests = nearest_tests(shelf, paths, words, resource.root) if has_tests else []
    return prompt(
        "build" if trial else "request",
        problem=describe_task(task),
        trial=trial,
        is_same=bool(error and build and build.log and build.error and build.error.is_in_code),
        code=str(code),
        tests=describe_tests(shelf, tests, words) if tests else "",
        layout="" if paths else read(shelf, f"{resource.root}/", []),
        guidance=guidance.for_paths([*paths, *tests[:1]]),
        **common,
    )


def describe_task(task: Task, limit: int = 200_000) -> str:
    """Of a task with no `error`. `limit` bounds its `text`."""
    text = excerpt(task.text, limit)
    if task.kind == "report":
        # Others in the thread must not be able to pass for the reporter.
        text = re.sub(r"(?i)<(?=/?\s?(?:reporter_wrote|rest_of_thread|problem))", "&lt;", text)
    return prompt("problem", task=task, text=text)


def places_of(task: Task, seen: BuildError | None = None) -> list[tuple[str, int]]:
    """The most telling first. `seen` is a build's error in the sandbox."""
    if task.error:
        return [(frame.path, frame.line or 1) for frame in innermost_first(task.error)]
    first = [(seen.path, seen.line or 1)] if seen and seen.path else []
    return [*first, *((place.path, place.line or 1) for place in task.places)]


def parent_facts(task: Task, shelf: Shelf) -> dict[str, object]:
    """For `parent.md`. A person may have added any file to the fix before it merged."""
    patch = task.parent.patch if task.parent else Patch()
    readable = patch.only(lambda change: shelf.can_read(change.path))
    diff = write_diff(Patch.of(with_source_hidden(change, shelf.hide) for change in readable))
    return {"parent": task.parent, "parent_diff": excerpt(diff, _PARENT_CHARACTERS, head=1)}


def innermost_first(error: MappedError) -> list[MappedFrame]:
    others = (frame for link in reversed(error.frames) for frame in reversed(link) if frame)
    places = {(frame.path, frame.line): frame for frame in (error.culprit, *others)}
    return list(places.values())[:12]


def _words(error: MappedError, frames: Sequence[MappedFrame]) -> list[str]:
    """What a test of this code would mention: its functions, or the route that reaches them."""
    names = (re.findall(r"[\w$]+", frame.frame.function or "")[-1:] for frame in frames)
    route = re.findall(
        r"/[A-Za-z][\w-]{2,}",
        str(error.event.request.get("url", "")).partition("//")[2].partition("?")[0],
    )
    found = [*(name for last in names for name in last), *route]
    # A test says `int` for `do_int`, `wrap` for `_wrap`, and nothing of `__init__`.
    plain = (
        re.sub(r"^(?:_|(?:sync_|async_)?do_|handle_)+", "", w)
        for w in found
        if not w.endswith("__")
    )
    return [
        word
        for word in dict.fromkeys(plain)
        if len(word) > 2 and word not in ("module", "anonymous")
    ]
