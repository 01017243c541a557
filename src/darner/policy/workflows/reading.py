"""Reads a tree's workflows, with the actions and workflows of the same tree that they use."""

import hashlib
import posixpath
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from darner.policy.files.documents import Table, Unreadable, load_documents
from darner.policy.workflows.budget import ITEM, Budget
from darner.policy.workflows.facts import FOLDERS, GITHUB_FOLDER, ForgeKind
from darner.policy.workflows.model import (
    Job,
    Kind,
    Source,
    Step,
    Workflow,
    local_path,
    make_steps,
    make_workflow,
)
from darner.records.tree import Mode, Tree

DEFAULT_LABELER_PATH = ".github/labeler.yml"

MAX_ACTION_DEPTH = 10


class Workflows:
    """`readable` and `unreadable` together are every workflow file of the tree."""

    def __init__(self, tree: Tree, forge: ForgeKind | None) -> None:
        self.readable: dict[str, Workflow] = {}
        self.unreadable: dict[str, Unreadable] = {}
        self.sources: dict[str, Source | Unreadable] = {}
        self._tree = tree
        self._budget = Budget()
        self._composites: dict[str, list[Step] | Kind] = {}

        hosts = dict(_workflow_files(tree.paths, forge))
        self._load(hosts)
        for path, on_github in hosts.items():
            try:
                self._add(self.sources[path], on_github)
            except Unreadable as error:
                self.unreadable[path] = error
        self._load_what_steps_use([step for job in self.jobs for step in job.steps])
        for path, workflow in list(self.readable.items()):
            try:
                for job in workflow.jobs:
                    job.steps = list(self._expand(job.steps, set(), ()))
                    self._follow_call(job)
            except Unreadable as error:
                self.unreadable[path] = error
        self.readable = {p: w for p, w in self.readable.items() if p not in self.unreadable}

    @property
    def jobs(self) -> list[Job]:
        return [job for workflow in self.readable.values() for job in workflow.jobs]

    def action_file(self, step: Step) -> str | None:
        names = (posixpath.join(step.uses, name) for name in ("action.yml", "action.yaml"))
        return next((path for path in map(local_path, names) if path in self._tree.paths), None)

    def _load(self, paths: Iterable[str]) -> None:
        wanted = sorted({p for p in paths if p in self._tree.paths and p not in self.sources})
        contents = dict(self._tree.read_many(wanted))
        try:
            self._budget.charge_files(contents.values())
        except Unreadable as error:
            self.sources.update(dict.fromkeys(wanted, error))
            return
        for path, content in contents.items():
            try:
                self.sources[path] = self._parse(path, content)
            except Unreadable as error:
                self.sources[path] = error

    def _parse(self, path: str, content: bytes) -> Source:
        if self._tree.mode(path) is Mode.SYMLINK:
            raise Unreadable("is a symbolic link")
        documents = [found for found in load_documents(content) if found is not None] or [Table()]
        if len(documents) > 1 or not isinstance(root := documents[0], Table):
            raise Unreadable("is not one YAML mapping")
        values = repr(root).encode()
        self._budget.charge(max(0, len(values) - len(content)))
        return Source(path, content, root, hashlib.sha256(values).hexdigest())

    def _add(self, source: Source | Unreadable, on_github: bool) -> None:
        if isinstance(source, Unreadable):
            raise source
        # A file that is empty or commented out runs nothing.
        if not source.root:
            return
        if isinstance(jobs := source.root.get("jobs"), Table):
            self._budget.charge_jobs(len(jobs))
        workflow = make_workflow(source, on_github=on_github)
        self._budget.charge_judging(workflow)
        self.readable[source.path] = workflow

    def _load_what_steps_use(self, steps: list[Step]) -> None:
        """One read for each level of nesting."""
        for _ in range(MAX_ACTION_DEPTH):
            actions = {self.action_file(step) or "" for step in steps if step.is_local}
            self._load([*actions, *(path for step in steps for path in labeler_paths(step))])
            steps = []
            for path in actions - self._composites.keys():
                self._composites[path] = inner = _read_action(self.sources.get(path))
                steps += inner if isinstance(inner, list) else []

    def _expand(self, steps: list[Step], seen: set[str], within: tuple[str, ...]) -> Iterator[Step]:
        self._budget.charge(ITEM * len(steps))
        for step in steps:
            if not step.is_local:
                yield step
                continue
            path = self.action_file(step) or ""
            inner = self._composites.get(path, Kind.BROKEN)
            if isinstance(inner, Kind):
                yield replace(step, kind=inner)
            elif path in within or len(within) + 1 >= MAX_ACTION_DEPTH:
                yield replace(step, kind=Kind.BROKEN)
            else:
                yield replace(step, kind=Kind.COMPOSITE)
                if path not in seen:
                    seen.add(path)
                    yield from self._expand(inner, seen, (*within, path))

    def _follow_call(self, job: Job) -> None:
        reached: dict[Workflow, None] = {}
        callers = [job]
        for caller in callers:
            if (callee := self._callee(caller)) and callee not in reached:
                self._budget.charge(ITEM * len(job.workflow.triggers) * len(callee.jobs))
                reached[callee] = None
                callers += callee.jobs
        if job.workflow not in reached:
            job.callee, job.called = self._callee(job), callers[1:]

    def _callee(self, job: Job) -> Workflow | None:
        return self.readable.get(local_path(job.uses)) if job.uses.startswith("./") else None


def labeler_paths(step: Step) -> list[str]:
    """The files that an `actions/labeler` step may take its labels from."""
    if step.action != "actions/labeler":
        return []
    return [local_path(str(p)) for p in step.inputs("configuration-path") or [DEFAULT_LABELER_PATH]]


def _workflow_files(paths: Collection[str], forge: ForgeKind | None) -> Iterator[tuple[str, bool]]:
    """Each file, and whether it is GitHub that runs it."""
    folders = FOLDERS[forge or ForgeKind.FORGEJO]
    candidates = sorted(path for path in paths if path.startswith(folders))
    for folder in folders:
        inside = [path for path in candidates if path.startswith(folder)]
        on_github = folder == GITHUB_FOLDER and forge in (ForgeKind.GITHUB, None)
        for path in inside:
            # Only GitHub leaves subfolders alone.
            ignored = on_github and "/" in path.removeprefix(folder)
            if path.lower().endswith((".yml", ".yaml")) and not ignored:
                yield path, on_github
        if inside and forge:
            return


def _read_action(source: Source | Unreadable | None) -> list[Step] | Kind:
    """A composite action's steps, or else the kind of step that uses the action."""
    if not isinstance(source, Source) or not isinstance(runs := source.root.get("runs"), Table):
        return Kind.BROKEN
    if str(runs.get("using")).lower() != "composite":
        return Kind.UNREAD
    try:
        return make_steps(source, runs)
    except Unreadable:
        return Kind.BROKEN
