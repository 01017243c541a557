"""A project with Code Quality on, whose deploys and scans a test makes one by one."""

from functools import cached_property

from darner.issues.deploys.reports import Report, record_report
from darner.issues.listing import IssueQuery, list_issues
from darner.projects.access import Caller, Role
from darner.projects.quality_starts import note_quality
from darner.projects.settings import Settings, settings_of
from darner.runs.views.filters import RunQuery
from darner.runs.views.listing import list_runs
from darner.sources.quality.gathering import GATHER_SECONDS, gather_deploys
from darner.sources.quality.running import run_scans
from darner.sources.quality.views import ScanQuery, list_scans
from tests.kit import till
from tests.kit.instances import api
from tests.kit.linked import change_project
from tests.kit.repos import commit
from tests.kit.scanning import claim, is_scan, scanner_answers
from tests.kit.working import FILES, fix_the_till, till_project

CART = "till/cart.py"
SOUND_FILES = FILES | {CART: till.FIXED_CART}
THE_BUG = claim(
    CART,
    2,
    rule="unhandled-error",
    title="An item without a quantity crashes the total",
    explanation="The README calls `quantity` optional, and `quantity_of` now raises KeyError.",
)
_LISTS = {
    "scans": (list_scans, ScanQuery),
    "issues": (list_issues, IssueQuery),
    "runs": (list_runs, RunQuery),
}


class Quality:
    """`push(files)` makes a commit on the production branch. `first` shipped while off."""

    def __init__(self, instance, project, model, push, first=None):
        self.instance, self.project, self.model, self.push = instance, project, model, push
        self._caller = Caller("id", "ci", None, {project.id: Role.MAINTAINER})
        self.finds(THE_BUG)
        self.first = first and self.report(first)
        self.set(enabled=True)

    @cached_property
    def http(self):
        """Slow to build, so the other methods do without it."""
        return api(self.instance)

    def set(self, **values):
        self.instance.now.advance(1)
        with self.instance.database.read() as connection:
            saved = settings_of(connection, self.project.id).model_dump(mode="json")
        saved["code_quality"] |= values
        change_project(self.instance, self.project, settings=saved)
        with self.instance.database.write() as connection:
            note_quality(connection, self.project.id, Settings(**saved), self.instance.now())

    def finds(self, *claims, rejected=()):
        scanner = scanner_answers(claims, rejected)
        self.model.answer = lambda request: (scanner if is_scan(request) else fix_the_till)(request)

    def report(self, sha, **fields):
        self.instance.now.advance(1)
        report = Report(project_id=self.project.id, commit=sha, **fields)
        record_report(self.instance, self._caller, report)
        return sha

    def deploy(self, files=None, **fields):
        """By default, one that brings in the bug, or touches its line again."""
        touched = till.CART.replace(till.BUG, f"{till.BUG}  # {self.instance.now()}")
        return self.report(self.push(files or {CART: touched}), **fields)

    def tick(self, after=GATHER_SECONDS):
        """Lets time pass, runs both jobs, and gives the newest scan."""
        self.instance.now.advance(after)
        gather_deploys(self.instance)
        run_scans(self.instance)
        return next(iter(self.listed("scans")), None)

    def scanned(self, files=None, **fields):
        self.deploy(files, **fields)
        return self.tick()

    def listed(self, kind, **query):
        lister, query_kind = _LISTS[kind]
        page = lister(self.instance, self._caller, query_kind(project_id=self.project.id, **query))
        return page.model_dump(mode="json")["data"]


def quality_in(instance, folder, model, has_shipped=True):
    """On a repository in a folder, with no forge."""
    project = till_project(instance, folder, SOUND_FILES)
    first = commit(folder, {}) if has_shipped else None
    return Quality(instance, project, model, lambda files: commit(folder, files), first)


def counts_of(scan):
    return {name: count for name, count in scan["counts"].items() if count}
