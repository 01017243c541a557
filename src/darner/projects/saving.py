"""Reads a project's settings with what surrounds them, and saves a change that is allowed."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, select, update

from darner.policy.files.globs import check_globs
from darner.policy.merging.windows import check_schedule
from darner.projects import capabilities
from darner.projects.access import Caller, Right, authorise
from darner.projects.audit import audit
from darner.projects.forge.logins import require_can_push
from darner.projects.instance import Instance
from darner.projects.links import Link, link_of
from darner.projects.merging import wake_merges
from darner.projects.projects import lock_project
from darner.projects.quality_starts import note_quality
from darner.projects.settings import Settings, settings_of
from darner.projects.widening import trusts_repository, widens
from darner.records.problem import Problem
from darner.records.refusals import Conflict, Forbidden, Refusal, RefusalCode
from darner.records.statuses import Autonomy
from darner.store.tables.projects import projects


@dataclass(frozen=True)
class LastSave:
    updated_at: float | None
    # None when no person made it.
    updated_by: str | None


def last_save(connection: Connection, project_id: str) -> LastSave:
    columns = select(*projects.c["settings_updated_at", "settings_updated_by"])
    return LastSave(*connection.execute(columns.filter_by(id=project_id)).one())


def check_change(
    connection: Connection, caller: Caller, project_id: str, change: Mapping[str, Any]
) -> None:
    """Raises what a save would, short of asking the forge."""
    before, link = settings_of(connection, project_id), link_of(connection, project_id)
    after = changed(before, change)
    authorise(connection, caller, project_id, _right_for(caller, change, before, after))
    _check(connection, before, after, link)
    if trusts_repository(before, after) and not link:
        raise Forbidden(
            "That setting holds for one repository, and the project has none.",
            "Run `darner git connect` first.",
            RefusalCode.PERSON_REQUIRED,
        )


def check_push_access(
    instance: Instance, caller: Caller, project_id: str, change: Mapping[str, Any]
) -> str | None:
    """Where the change needs it: the identity of the repository that the caller can push to."""
    with instance.database.read() as connection:
        authorise(connection, caller, project_id, Right.READ)
        before = settings_of(connection, project_id)
        if not trusts_repository(before, after := changed(before, change)):
            return None
        authorise(connection, caller, project_id, Right.AUTHORISE)
        _check(connection, before, after, link := link_of(connection, project_id))
    return require_can_push(instance, caller, project_id) if link else None


def save_settings(
    connection: Connection,
    caller: Caller,
    project_id: str,
    change: Mapping[str, Any],
    now: float,
    pushes_to: str | None = None,
) -> tuple[Settings, Settings]:
    """The settings before and after. What `change` leaves out, at any depth, keeps its value."""
    if not change:
        raise Problem("The request changes no setting.", "Send at least one.")
    authorise(connection, caller, project_id, Right.READ)
    lock_project(connection, project_id)
    check_change(connection, caller, project_id, change)
    before, link = settings_of(connection, project_id), link_of(connection, project_id)
    after = changed(before, change)
    if trusts_repository(before, after) and link and link.identity != pushes_to:
        raise Conflict("The project changed while your access was checked.", "Try again.")
    columns: dict[str, Any] = {"settings": after.model_dump(mode="json")}
    if change.get("enabled"):
        columns["enabled_for"] = link.identity if link else None
    if after.enabled > before.enabled:
        columns["enabled_at"] = now
    if after.merges > before.merges:
        columns["merging_since"] = now
    saved = connection.execute(select(projects).filter_by(id=project_id)).one()._asdict()
    if any(saved[name] != value for name, value in columns.items()):
        stamp = {"settings_updated_at": now, "settings_updated_by": caller.person_id}
        connection.execute(update(projects).filter_by(id=project_id).values(columns | stamp))
        wake_merges(connection, project_id)
        note_quality(connection, project_id, after, now)
        old, new = before.model_dump(), after.model_dump()
        if before.enabled and after.enabled and "enabled_for" in columns:
            old["enabled_for"], new["enabled_for"] = saved["enabled_for"], columns["enabled_for"]
        audit(
            connection, caller, "settings.change", now, project_id=project_id, before=old, after=new
        )
    return before, after


def changed(settings: Settings, change: Mapping[str, Any]) -> Settings:
    values = settings.model_dump()
    for name, value in change.items():
        values[name] = values[name] | value if isinstance(value, dict) else value
    return Settings.model_validate(values)


def _right_for(
    caller: Caller, change: Mapping[str, Any], before: Settings, after: Settings
) -> Right:
    if not caller.person_id and change == {"code_quality": {"enabled": False}}:
        return Right.REPORT
    return Right.AUTHORISE if widens(before, after) else Right.CONFIGURE


def _check(connection: Connection, before: Settings, after: Settings, link: Link | None) -> None:
    rules = after.patch_policy
    for globs in (after.merge_policy.human_review_paths, rules.allowed_paths, rules.denied_paths):
        check_globs(globs)
    if after.merge_schedule != before.merge_schedule:
        check_schedule(after.merge_schedule.schedule)
    if link and after.autonomy is Autonomy.MERGE and before.autonomy is not Autonomy.MERGE:
        _require(capabilities.merging(link))
    if after.code_quality.enabled > before.code_quality.enabled:
        _require(capabilities.code_quality(link))
    if after.review_fixes.enabled > before.review_fixes.enabled:
        _require(capabilities.review_fixes(connection, link))


def _require(feature: capabilities.Capability) -> None:
    if not feature.available:
        raise Refusal(feature.message, feature.remedy or "", RefusalCode.FEATURE_UNAVAILABLE)
