"""Lays an event's frames against a tree, wherever the code was deployed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from darner.errors.candidates import Candidate, PathIndex, Root
from darner.errors.frames import function_name
from darner.errors.source_file import SourceFile
from darner.records.event import Event, Frame, MappedError, MappedFrame
from darner.records.tree import Tree

# Evidence for a file, in units of one shared folder name.
_CODE_FOUND = 1.5
_SAME_LINE = 0.25
_FUNCTION_FOUND = 0.75
_WHOLE_PATH = 0.75
_SHARED_ROOT = 1.25
_COMPILED = -0.5

_FRAMES_CHECKED = 8
_ROOTS_TRIED = 5
_COMMON_NAME = re.compile(
    r"__\w+__|app|base|cli|client|config|handler|helpers|index|main|models|routes|run|server"
    r"|settings|tasks|urls|utils?|views|worker"
)

FileKey = tuple[str, str | None]


@dataclass(frozen=True)
class _Evidence:
    """What one file of the tree shows for the frames of one deployed file.

    `code` and `function` are None when the frames have none to look for.
    """

    candidate: Candidate
    code: bool | None
    function: bool | None
    same_line: bool
    long_enough: bool
    shares_root: bool
    other_root: bool

    @property
    def whole_path(self) -> bool:
        return not all(self.candidate.root) or self.candidate.installed

    @property
    def convincing(self) -> bool:
        candidate = self.candidate
        if self.code and (self.function is not False or self.same_line or candidate.shared > 1):
            return True
        if self.shares_root:
            return True
        if candidate.installed:
            return candidate.shared > 1 and bool(self.function)
        if candidate.shared > 1:
            return self.whole_path or bool(self.function) or self._nothing_against
        if self.code is False:
            stem = candidate.path.rpartition("/")[2].partition(".")[0]
            return bool(self.function) and not _COMMON_NAME.fullmatch(stem)
        return bool(self.function) or (self._nothing_against and not self.other_root)

    @property
    def _nothing_against(self) -> bool:
        return self.code is None and self.function is None and self.long_enough

    @property
    def weight(self) -> float:
        return (
            self.candidate.shared
            + _CODE_FOUND * bool(self.code)
            + _SAME_LINE * self.same_line
            + _FUNCTION_FOUND * bool(self.function)
            + _WHOLE_PATH * (self.whole_path and self.candidate.shared > 1)
            + _SHARED_ROOT * self.shares_root
            + _COMPILED * self.candidate.compiled
        )


def map_error(event: Event, tree: Tree) -> MappedError | None:
    """None when no frame is the repository's."""
    mapper = _Mapper(tree, (frame for raised in event.chain for frame in raised.frames))
    mapped = tuple(tuple(map(mapper.place, raised.frames)) for raised in event.chain)
    for raised, frames in zip(reversed(event.chain), reversed(mapped), strict=True):
        if culprit := next(filter(None, reversed(frames)), None):
            return MappedError(event, mapped, raised, culprit)
    return None


def _file_key(frame: Frame) -> FileKey:
    return frame.file, None if "/" in frame.file else (frame.module or "").rpartition(".")[0]


class _Mapper:
    """Chooses a path for each deployed file twice: alone, then knowing where the others lie."""

    def __init__(self, tree: Tree, frames: Iterable[Frame]) -> None:
        self._tree = tree
        self._index = PathIndex(tree)
        self._sources: dict[str, SourceFile] = {}
        self._frames: dict[FileKey, dict[int | None, Frame]] = defaultdict(dict)
        for frame in frames:
            self._frames[_file_key(frame)][frame.line] = frame
        alone = self._choose({})
        self._chosen = self._choose(
            {key: {found.candidate.root for found in best} for key, best in alone.items()}
        )

    def _choose(self, roots: dict[FileKey, set[Root]]) -> dict[FileKey, list[_Evidence]]:
        votes = Counter(root for own in roots.values() for root in own)
        leading = [root for root, _ in votes.most_common(_ROOTS_TRIED)]
        samples = {key: [*lines.values()][-_FRAMES_CHECKED:] for key, lines in self._frames.items()}
        listed = {key: self._index.candidates(samples[key][-1], leading) for key in samples}
        unread = {one.path for found in listed.values() for one in found} - self._sources.keys()
        for path, content in self._tree.read_many(sorted(unread)):
            self._sources[path] = SourceFile(content)
        chosen = {}
        total = votes.total()
        for key, candidates in listed.items():
            own = roots.get(key, set())
            support = [votes[one.root] - (one.root in own) for one in candidates]
            most = max([1, *support])
            weighed = [
                self._weigh(one, samples[key], count == most, total > len(own))
                for one, count in zip(candidates, support, strict=True)
            ]
            convincing = [found for found in weighed if found.convincing]
            best = max((found.weight for found in convincing), default=0)
            chosen[key] = [found for found in convincing if found.weight == best]
        return chosen

    def _weigh(
        self, candidate: Candidate, frames: list[Frame], shares_root: bool, other_root: bool
    ) -> _Evidence:
        source = self._sources[candidate.path]
        quoted = [frame for frame in frames if frame.code]
        lines = [source.find_code(frame) or source.find_surroundings(frame) for frame in quoted]
        names = {name for frame in frames if (name := function_name(frame))}
        # A compiler rewrites lines, so one that is missing from the source tells nothing.
        unknown = not quoted or (candidate.compiled and not any(lines))
        return _Evidence(
            candidate,
            code=None if unknown else any(lines),
            function=not names.isdisjoint(source.words) if names else None,
            same_line=any(line == frame.line for line, frame in zip(lines, quoted, strict=True)),
            long_enough=candidate.compiled or all((one.line or 0) <= len(source) for one in frames),
            shares_root=shares_root,
            other_root=other_root,
        )

    def place(self, frame: Frame) -> MappedFrame | None:
        best = [found.candidate for found in self._chosen[_file_key(frame)]]
        if not best:
            return None
        source = self._sources[best[0].path]
        found = source.find_code(frame)
        line = found or source.find_surroundings(frame) or _unchecked_line(frame, best[0], source)
        rivals = tuple(rival.path for rival in best[1:])
        return MappedFrame(frame, best[0].path, line, found is not None, rivals)


def _unchecked_line(frame: Frame, candidate: Candidate, source: SourceFile) -> int | None:
    """The frame's own line number, or its function's where that number cannot be right."""
    if not candidate.compiled and (frame.line or 0) <= len(source):
        return frame.line
    return next(iter(source.definitions(frame)), None)
