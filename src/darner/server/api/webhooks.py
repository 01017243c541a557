"""Where forges send webhooks. The signature is their credential."""

from fastapi import APIRouter, Request
from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool

from darner.projects.forge.accounts import WEBHOOK_PATH
from darner.server.api.context import TheInstance
from darner.sources.forge_polls.waking import take_webhook

open_router = APIRouter(tags=["webhooks"])

# A body is held before anyone is known to have signed it. What is larger, the next poll finds.
BODY_LIMITS = {WEBHOOK_PATH: 2 * 1024 * 1024}


class Receipt(BaseModel):
    repeat: bool


@open_router.post(WEBHOOK_PATH, status_code=202)
async def forge_webhook(instance: TheInstance, request: Request) -> Receipt:
    """From GitHub or Gitea, signed in `X-Hub-Signature-256`. It makes darner poll at once."""
    is_new = await run_in_threadpool(take_webhook, instance, request.headers, await request.body())
    return Receipt(repeat=not is_new)
