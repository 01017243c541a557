"""Workflows, jobs and steps, as the rules see them."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from darner.policy.files.documents import Table, Unreadable
from darner.policy.workflows.conditions import Condition, read_condition
from darner.policy.workflows.triggers import FILTERS, Trigger


@dataclass(frozen=True, eq=False)
class Source:
    """One YAML file. The digest is of its values, so comments and layout don't change it."""

    path: str
    content: bytes
    root: Table
    digest: str

    @cached_property
    def text(self) -> str:
        return self.content.decode("utf-8-sig", errors="replace")


class Site(NamedTuple):
    """A key in a file, or the table where it is missing."""

    source: Source
    table: Table
    key: str

    @property
    def value(self) -> object:
        return self.table.get(self.key)

    @property
    def line(self) -> int:
        return self.table.line_of(self.key)


class Kind(Enum):
    RUN = auto()
    CHECKOUT = auto()
    SAVES_CACHE = auto()
    SETUP = auto()
    DOWNLOAD = auto()
    HARMLESS = auto()
    LABELER = auto()
    # Code that darner does not read: another repository's action, or local JavaScript or Docker.
    UNREAD = auto()
    COMPOSITE = auto()
    # A local action that is missing, doesn't parse or uses itself.
    BROKEN = auto()


KNOWN_ACTIONS = {
    "actions/checkout": Kind.CHECKOUT,
    "actions/cache": Kind.SAVES_CACHE,
    "actions/cache/save": Kind.SAVES_CACHE,
    "actions/cache/restore": Kind.HARMLESS,
    "actions/upload-artifact": Kind.HARMLESS,
    "actions/download-artifact": Kind.DOWNLOAD,
    "actions/labeler": Kind.LABELER,
}
_SETUP_ACTION = re.compile(r"actions/setup-[a-z0-9-]+")
# Anyone can open a pull request on an action's repository, and `%` can spell its ref.
_DOUBTFUL_REF = re.compile(r"^$|pull/|%|\$\{\{", re.IGNORECASE)


@dataclass(eq=False)
class Step:
    source: Source
    table: Table
    uses: str
    # The action's name in lower case, and what follows its `@`.
    action: str
    ref: str
    kind: Kind

    @property
    def site(self) -> Site:
        return Site(self.source, self.table, "uses" if self.uses else "run")

    @property
    def is_local(self) -> bool:
        return self.uses.startswith("./")

    def inputs(self, name: str) -> list[object]:
        """Names of inputs ignore case, so a step can give one several values."""
        given = self.table.get("with")
        pairs = given.items() if isinstance(given, Table) else ()
        return [value for key, value in pairs if key.lower() == name]


@dataclass(eq=False)
class Job:
    workflow: "Workflow"
    name: str
    line: int
    table: Table
    condition: Condition
    needs: list[str]
    # A composite action's steps follow the first step that uses it.
    steps: list[Step]
    # The workflow of this repository that the job calls, and every job that the call leads to.
    callee: "Workflow | None" = None
    called: list["Job"] = field(default_factory=list)

    def site(self, key: str) -> Site:
        return Site(self.workflow.source, self.table, key)

    @property
    def uses(self) -> str:
        return str(self.table.get("uses", ""))


@dataclass(eq=False)
class Workflow:
    source: Source
    on_github: bool
    triggers: list[Trigger]
    jobs: list[Job] = field(default_factory=list)

    def site(self, key: str) -> Site:
        return Site(self.source, self.source.root, key)

    @property
    def is_only_called(self) -> bool:
        return [trigger.name for trigger in self.triggers] == ["workflow_call"]

    @cached_property
    def may_have_gate(self) -> bool:
        return any(job.condition.mentions_labels for job in self.jobs)


def local_path(text: str) -> str:
    return posixpath.normpath(text.strip())


def make_workflow(source: Source, *, on_github: bool) -> Workflow:
    workflow = Workflow(source, on_github, _triggers(source.root))
    jobs = _table(source.root, "jobs")
    for name in jobs:
        table = _table(jobs, name)
        steps = make_steps(source, table)
        needs = [need.lower() for need in _names(table, "needs")]
        line = jobs.line_of(name)
        workflow.jobs.append(Job(workflow, name, line, table, _condition(table), needs, steps))
    return workflow


def make_steps(source: Source, owner: Table) -> list[Step]:
    tables = owner.get("steps") or []
    if not isinstance(tables, list) or not all(isinstance(table, Table) for table in tables):
        raise Unreadable("has `steps` that are not a list of mappings", owner.line_of("steps"))
    return [make_step(source, table) for table in tables]


def make_step(source: Source, table: Table) -> Step:
    uses = str(table.get("uses") or "").strip()
    action, _, ref = uses.partition("@")
    return Step(source, table, uses, action.lower(), ref, _kind(table, action.lower(), ref))


def _kind(table: Table, action: str, ref: str) -> Kind:
    if "run" in table:
        return Kind.UNREAD if action else Kind.RUN
    if _DOUBTFUL_REF.search(ref) or not isinstance(table.get("with"), Table | None):
        return Kind.UNREAD
    return Kind.SETUP if _SETUP_ACTION.fullmatch(action) else KNOWN_ACTIONS.get(action, Kind.UNREAD)


def _triggers(root: Table) -> list[Trigger]:
    on = root.get("on")
    if not on:
        raise Unreadable("names no trigger under `on`", root.line_of("on"))
    if not isinstance(on, Table):
        return [Trigger(name, {}) for name in dict.fromkeys(_names(root, "on"))]
    return [Trigger(name, _filters(on, name)) for name in on]


def _filters(on: Table, name: str) -> Mapping[str, list[str]]:
    if not on[name] or name == "schedule":
        return {}
    settings = _table(on, name)
    return {key: _names(settings, key) for key in FILTERS if key in settings}


def _condition(job: Table) -> Condition:
    value = job.get("if")
    if isinstance(value, dict | list):
        raise Unreadable("has an `if` that is not text", job.line_of("if"))
    text = "" if value is None else str(value)
    return read_condition(text.lower() if isinstance(value, bool) else text)


def _table(owner: Table, key: str) -> Table:
    if isinstance(value := owner.get(key), Table):
        return value
    raise Unreadable(f"needs a mapping under `{key[:60]}`", owner.line_of(key))


def _names(owner: Table, key: str) -> list[str]:
    value = owner.get(key)
    names = value if isinstance(value, list) else [] if value is None else [value]
    if any(isinstance(name, dict | list) for name in names):
        raise Unreadable(f"needs a name or a list of names under `{key}`", owner.line_of(key))
    return [str(name) for name in names]
