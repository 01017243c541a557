"""A failed `pip install`."""

import re
from dataclasses import replace

from darner.errors.traces import builds, python
from darner.errors.traces.trace import Trace
from darner.records.event import Event, Raised

_REFUSAL = re.compile(
    r"\s*+ERROR: ((?:Could not (?:find a version|install packages|open requirements|build wheels)"
    r"|No matching distribution|Cannot install|Invalid requirement|Failed (?:building|to build)"
    r"|Package .* requires a different Python|THESE PACKAGES DO NOT MATCH).*)"
)
_REMARK = re.compile(r"\s*+ERROR: Ignored the following")
# The second form of each is pip's before version 22.
_SUBPROCESS = re.compile(
    r"\s*+(?:error: subprocess-exited-with-error|ERROR: Command errored out with exit status \d+:)$"
)
_OUTPUT_END = ("[end of output]", "-" * 40)
_VERSIONS = re.compile(r" \(from versions: .*")
_MAX_OUTPUT = 5000


def read(lines: list[str], at: int, floor: int) -> Trace | None:
    if _REMARK.match(lines[at]):
        return Trace(at, at + 1, None)
    if refusal := _REFUSAL.match(lines[at]):
        raised = Raised(None, _VERSIONS.sub("", refusal[1]))
        return Trace(at, at + 1, Event((raised,), source="build", platform="python"))
    if not _SUBPROCESS.match(lines[at]):
        return None
    end = at + 1
    while end < min(len(lines), at + _MAX_OUTPUT) and not lines[end].endswith(_OUTPUT_END):
        end += 1
    return Trace(at, end, replace(_first_error(lines[at:end]), source="build", platform="python"))


def _first_error(output: list[str]) -> Event:
    """What the package's own build said. Failing a traceback or a compiler, its last word."""
    for index in range(1, len(output)):
        trace = python.read(output, index, 0) or builds.read(output, index, 0)
        if trace and trace.event:
            return replace(trace.event, chain=tuple(map(_naming_setup_py, trace.event.chain)))
    return Event((Raised(None, output[-1].strip()),))


def _naming_setup_py(raised: Raised) -> Raised:
    """setuptools runs setup.py as a string."""
    frames = [
        replace(one, file="setup.py") if one.file == "<string>" else one for one in raised.frames
    ]
    return replace(raised, frames=tuple(frames))
