"""Takes source maps."""

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from darner.errors.source_maps import SourceMap
from darner.issues.events.source_maps import MAX_MAP_MB, save_source_map
from darner.projects.access import Right, authorise
from darner.projects.fields import Uuid
from darner.server.api.context import TheCaller, TheInstance

# Quoting a file for JSON makes it longer.
MAX_BODY = 2 * MAX_MAP_MB * 2**20
BODY_LIMITS = {"/v1/source-maps": MAX_BODY}

router = APIRouter(tags=["intake"])


class SourceMapUpload(BaseModel):
    model_config = ConfigDict(extra="forbid", str_max_length=MAX_BODY)

    project_id: Uuid
    release: str | None = Field(None, max_length=200)
    script: str = Field(min_length=1, max_length=500, description="The built file's path.")
    code: str = Field("", description="Its content, which gives functions their names.")
    source_map: str


class SavedSourceMap(BaseModel):
    script: str
    debug_id: str | None


@router.post("/source-maps")
def upload_source_map(
    instance: TheInstance, caller: TheCaller, upload: SourceMapUpload
) -> SavedSourceMap:
    """It applies to the events that come after it."""
    with instance.database.read() as connection:
        authorise(connection, caller, upload.project_id, Right.REPORT)
    content = upload.code.encode(), upload.source_map.encode()
    source_map = SourceMap(upload.script, lambda: content)
    save_source_map(instance, upload.project_id, upload.release, source_map)
    return SavedSourceMap(script=upload.script, debug_id=source_map.debug_id)
