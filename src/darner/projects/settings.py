"""What an owner has chosen for a project. Nothing here is ever read from its repository."""

import math
from collections.abc import Iterable
from typing import Annotated

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, StrictBool, StringConstraints
from sqlalchemy import Connection, bindparam, select

from darner.policy.files.globs import MAX_GLOB_CHARACTERS, MAX_GLOBS
from darner.projects.fields import Environment, Sha256
from darner.records.holds import DEFAULT_MAX_FILES, DEFAULT_MAX_LINES
from darner.records.merge_windows import WEEKDAYS, Weekday
from darner.records.merging import Schedule, Window
from darner.records.review import Severity
from darner.records.statuses import Autonomy, Publication
from darner.store.database import among
from darner.store.tables.projects import projects

_OF_PROJECT = select(projects.c.settings).filter_by(id=bindparam("project_id"))

_LINE = r"^[^\x00-\x1f\x7f]+$"
_Glob = Annotated[str, StringConstraints(pattern=_LINE, max_length=MAX_GLOB_CHARACTERS)]
_Globs = Annotated[tuple[_Glob, ...], Field(max_length=MAX_GLOBS)]
_Service = Annotated[str, StringConstraints(pattern=_LINE, max_length=255)]
_Label = Annotated[str, StringConstraints(pattern=_LINE, max_length=50)]
_HOST = r"^(\*\.)?[A-Za-z0-9_][A-Za-z0-9_.-]{0,252}(:[0-9]{1,5})?$"
_Host = Annotated[str, StringConstraints(pattern=_HOST, to_lower=True)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class MergePolicy(Section):
    human_review_paths: _Globs = ()


class MergeWindow(Section):
    """Whole hours on the days that it opens. An `end` before the `start` is on the next day."""

    days: tuple[Weekday, ...] = Field(min_length=1, max_length=7)
    start: int = Field(ge=0, le=23, strict=True)
    end: int = Field(ge=0, le=24, strict=True)


class MergeSchedule(Section):
    """With no windows, any time will do. `frozen` has no end, whatever `frozen_until` says."""

    windows: tuple[MergeWindow, ...] = Field(default=(), max_length=21)
    time_zone: _Label = "UTC"
    frozen: StrictBool = False
    frozen_until: AwareDatetime | None = None

    @property
    def schedule(self) -> Schedule:
        windows = (Window(tuple(map(WEEKDAYS.index, w.days)), w.start, w.end) for w in self.windows)
        until = self.frozen_until.timestamp() if self.frozen_until else 0
        return Schedule(tuple(windows), self.time_zone, math.inf if self.frozen else until)


class PatchPolicy(Section):
    max_files: int = Field(default=DEFAULT_MAX_FILES, ge=1, le=1000, strict=True)
    max_lines: int = Field(default=DEFAULT_MAX_LINES, ge=1, le=100_000, strict=True)
    allowed_paths: _Globs = ()
    denied_paths: _Globs = ()
    allow_lock_files: StrictBool = False


class SandboxPolicy(Section):
    """Only set-up has a network. With `hosts` it reaches only those, private ones included."""

    network: StrictBool = True
    hosts: tuple[_Host, ...] = Field(default=(), max_length=50)


class CodeQuality(Section):
    enabled: StrictBool = False
    min_severity: Severity = Severity.MINOR
    findings_per_month: int = Field(default=20, ge=0, le=1000, strict=True)
    max_open_pull_requests: int = Field(default=3, ge=1, le=100, strict=True)
    daily_cost_usd: float = Field(default=5.0, ge=0, le=10_000, strict=True)


class Reviews(Section):
    """How a maintainer asks for a review of a pull request. The limit counts any 24 hours."""

    allow_command: StrictBool = True
    daily_per_repository: int = Field(default=10, ge=0, le=200, strict=True)


class ReviewFixes(Section):
    """Such a fix is a stacked pull request, or with `allow_commit`, may be a commit."""

    enabled: StrictBool = False
    allow_commit: StrictBool = False


class FixRequests(Section):
    """How a maintainer asks for a fix of a forge's issue. The limits count any 24 hours."""

    allow_command: StrictBool = True
    trigger_labels: tuple[_Label, ...] = Field(default=("darner:fix",), max_length=20)
    daily_per_repository: int = Field(default=5, ge=0, le=200, strict=True)
    daily_per_issue: int = Field(default=2, ge=1, le=5, strict=True)


class Settings(Section):
    enabled: StrictBool = False
    autonomy: Autonomy = Autonomy.OPEN_PR
    # Errors from any other environment start no run.
    environments: tuple[Environment, ...] = Field(
        default=("production", "prod"), min_length=1, max_length=50
    )
    merge_policy: MergePolicy = MergePolicy()
    merge_schedule: MergeSchedule = MergeSchedule()
    code_quality: CodeQuality = CodeQuality()
    patch_policy: PatchPolicy = PatchPolicy()
    fix_requests: FixRequests = FixRequests()
    reviews: Reviews = Reviews()
    review_fixes: ReviewFixes = ReviewFixes()
    sandbox: SandboxPolicy = SandboxPolicy()
    publication: Publication = Publication.AUTOMATIC
    approval_days: int = Field(default=7, ge=1, le=90, strict=True)
    max_open_pull_requests: int = Field(default=5, ge=1, le=100, strict=True)
    allow_ungated_workflows: StrictBool = False
    trusted_jobs: tuple[Sha256, ...] = Field(default=(), max_length=256)
    trusted_ci: tuple[_Service, ...] = Field(default=(), max_length=50)

    @property
    def merges(self) -> bool:
        """Where a person approves each fix, a person merges it too."""
        is_automatic = self.publication is Publication.AUTOMATIC
        return self.enabled and self.autonomy is Autonomy.MERGE and is_automatic


def settings_of(connection: Connection, project_id: str) -> Settings:
    saved = connection.scalar(_OF_PROJECT, {"project_id": project_id})
    return Settings.model_validate(saved or {})


def settings_of_each(connection: Connection, project_ids: Iterable[str]) -> dict[str, Settings]:
    wanted = among(connection, projects.c.id, project_ids)
    rows = connection.execute(select(projects.c.id, projects.c.settings).where(wanted))
    return {row.id: Settings.model_validate(row.settings or {}) for row in rows}
