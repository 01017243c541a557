"""How much the gate reads of one tree. Past a limit, a workflow is unreadable."""

from collections.abc import Iterable

from darner.policy.files.documents import MAX_BYTES, Unreadable
from darner.policy.workflows.model import Workflow

MAX_TOTAL_BYTES = 4 * 2**20
MAX_JOBS = 3000
# Aliases, triggers and calls multiply what is written. Work counts characters after all that.
MAX_WORK = 12 * 2**20
# What a file or a step costs beyond its characters.
ITEM = 100


class TooMuch(Unreadable):
    """The workflows are too many or too large, so nobody can say which were left unread."""


class Budget:
    """Each charge comes before the work that it pays for, so a refusal is quick."""

    def __init__(self) -> None:
        self._bytes = self._jobs = self._work = 0

    def charge_files(self, contents: Iterable[bytes]) -> None:
        """A file over MAX_BYTES is refused by itself, and so costs the others nothing."""
        size = sum(ITEM + len(content) for content in contents if len(content) <= MAX_BYTES)
        self._bytes += size
        if self._bytes > MAX_TOTAL_BYTES:
            raise TooMuch(f"is one of workflows that pass {MAX_TOTAL_BYTES // 2**20} MB in all")
        self.charge(size)

    def charge_jobs(self, count: int) -> None:
        if self._jobs + count > MAX_JOBS:
            raise TooMuch(f"takes the workflows past {MAX_JOBS:,} jobs")
        self._jobs += count

    def charge_judging(self, workflow: Workflow) -> None:
        """Under each trigger, a condition is evaluated once, and again for each job it needs."""
        triggers, jobs, root = workflow.triggers, workflow.jobs, workflow.source.root
        patterns = (name for t in triggers for names in t.filters.values() for name in names)
        conditions = sum((1 + len(job.needs)) * (1 + len(job.condition.source)) for job in jobs)
        inherited = repr([root.get("env"), root.get("permissions")])
        self.charge(ITEM * sum(map(len, patterns)) // 10)
        self.charge(len(triggers) * (10 * ITEM * len(jobs) + conditions))
        self.charge(len(inherited) * len(jobs))

    def charge(self, work: int) -> None:
        self._work += work
        if self._work > MAX_WORK:
            raise Unreadable("takes the workflows past the size that darner checks")
