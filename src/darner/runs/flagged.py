"""Keeps a secret that a finding points at out of what its run records and publishes.

The model has to read the secret to take it out of the code, and may then quote it anywhere.
"""

from collections.abc import Collection, Iterable
from dataclasses import fields, is_dataclass, replace
from typing import Any

from darner.git.repository import Repository
from darner.policy.files.flagged_secrets import literals_in
from darner.records.patch import Patch
from darner.records.run import Result
from darner.records.task import Lines
from darner.records.tree import decode
from darner.redaction.exact import hide_values

# Paths, and what is applied or run again. A verdict's output was hidden as it was read.
_KEPT = ("path", "paths", "file", "files", "script", "verdict")


def flagged_values(repository: Repository, places: Iterable[Lines]) -> set[str]:
    """Read in the commit that was scanned, since the run's may have the lines elsewhere."""
    values: set[str] = set()
    for at in places:
        tree = repository.tree(at.commit) if repository.find_commit(at.commit) else None
        if tree and at.path in tree.paths:
            lines = tree.read(at.path).splitlines()[at.first - 1 : at.last]
            values |= literals_in(at.path, [decode(line) for line in lines])
    return values


def without_flagged(result: Result, values: Collection[str]) -> Result:
    """Its code has to stay as it is, so `flagged` names the values that are left in it."""
    if not values:
        return result
    patches = result.fix.patch if result.fix else Patch(), result.failing_test, result.unfinished
    sides = (side for patch in patches for one in patch for side in (one.before, one.after))
    script = result.script.content if result.script else ""
    code = "\n".join([script, *(decode(side) for side in sides if side)])
    hidden: Result = _hidden(result, values)
    return replace(hidden, flagged=tuple(sorted(filter(code.__contains__, values))))


def _hidden(value: Any, values: Collection[str]) -> Any:
    if type(value) is str:  # A code is a `str` too.
        return hide_values(value, values)
    if type(value) is tuple:
        return tuple(_hidden(one, values) for one in value)
    if not is_dataclass(value) or isinstance(value, type | Patch):
        return value
    names = (field.name for field in fields(value) if field.name not in _KEPT)
    return replace(value, **{name: _hidden(getattr(value, name), values) for name in names})
