"""A project's settings."""

from typing import Any

from fastapi import APIRouter
from pydantic import Field
from sqlalchemy import Connection

from darner.projects.access import Caller, Right, authorise, may
from darner.projects.binding import BlockerCode, blocker_of
from darner.projects.fields import Moment, Uuid
from darner.projects.links import link_of
from darner.projects.saving import check_push_access, last_save, save_settings
from darner.projects.settings import Settings, settings_of
from darner.runs.switching import after_settings_change
from darner.server.api.context import TheCaller, TheInstance
from darner.server.api.repositories import LinkedRepository, linked_repository
from darner.server.api.shapes import Answer

router = APIRouter(tags=["settings"])


class FixBlocker(Answer):
    code: BlockerCode
    message: str
    stops_runs: bool


class SettingsChange(Settings):
    """What is left out, at any depth, keeps its saved value. A list replaces the saved one."""

    project_id: Uuid

    @property
    def change(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True, exclude={"project_id"})


class ProjectSettings(Settings):
    project_id: Uuid
    updated_at: Moment | None
    updated_by: Uuid | None
    can_update: bool
    repository: LinkedRepository | None
    fix_blocker: FixBlocker | None


class SavedSettings(ProjectSettings):
    started_runs: list[Uuid] = Field(description="Those that turning darner on started.")


@router.get("/settings")
def get_settings(instance: TheInstance, caller: TheCaller, project_id: Uuid) -> ProjectSettings:
    with instance.database.read() as connection:
        authorise(connection, caller, project_id, Right.READ)
        return _view(connection, caller, project_id)


@router.patch("/settings")
def change_settings(
    instance: TheInstance, caller: TheCaller, body: SettingsChange
) -> SavedSettings:
    project_id, change, now = body.project_id, body.change, instance.now()
    pushes_to = check_push_access(instance, caller, project_id, change)
    with instance.database.write() as connection:
        before, after = save_settings(connection, caller, project_id, change, now, pushes_to)
        started = after_settings_change(connection, project_id, before, after, caller, now)
        return SavedSettings(**dict(_view(connection, caller, project_id)), started_runs=started)


def _view(connection: Connection, caller: Caller, project_id: str) -> ProjectSettings:
    saved, blocker = last_save(connection, project_id), blocker_of(connection, project_id)
    return ProjectSettings(
        **dict(settings_of(connection, project_id)),
        project_id=project_id,
        updated_at=saved.updated_at,
        updated_by=saved.updated_by,
        can_update=may(caller, project_id, Right.CONFIGURE),
        repository=linked_repository(link_of(connection, project_id)),
        fix_blocker=FixBlocker.model_validate(blocker) if blocker else None,
    )
