"""Takes scanners' SARIF files, and lists what became of them."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from starlette.concurrency import run_in_threadpool

from darner.projects.lists import Listed, ListQuery
from darner.server.api.context import TheCaller, TheInstance
from darner.sources.scanners.sarif import uploading
from darner.sources.scanners.sarif.documents import MAX_FILE_MB
from darner.sources.scanners.sarif.views import Upload, UploadOptions, list_uploads

BODY_LIMITS = {"/v1/sarif-uploads": MAX_FILE_MB * 2**20}
_FILE = {"description": "A SARIF 2.1.0 file, as it is.", "type": "object"}
_BODY = {"requestBody": {"required": True, "content": {"application/json": {"schema": _FILE}}}}

router = APIRouter(prefix="/sarif-uploads", tags=["scanners"])


@router.post("", openapi_extra=_BODY)
async def upload_sarif(
    instance: TheInstance,
    caller: TheCaller,
    request: Request,
    options: Annotated[UploadOptions, Query()],
) -> Upload:
    """The worst new findings become issues, each with a run. Sending it again adds none."""
    content = await request.body()
    return await run_in_threadpool(uploading.upload_sarif, instance, caller, options, content)


@router.get("")
def list_sarif_uploads(
    instance: TheInstance, caller: TheCaller, query: Annotated[ListQuery, Query()]
) -> Listed[Upload]:
    return list_uploads(instance, caller, query)
