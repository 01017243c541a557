"""The one stylesheet, script and icon. Each is the files in `static/` of its kind, joined."""

import hashlib
from functools import cache
from pathlib import Path

from fastapi import APIRouter, HTTPException
from starlette.responses import Response

_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_HEADERS = {"Cache-Control": "max-age=31536000, immutable", "X-Content-Type-Options": "nosniff"}

router = APIRouter()


def asset_path(kind: str) -> str:
    return f"/static/darner.{kind}?{_joined(kind)[1]}"


@router.get("/static/darner.{kind}")
async def get_asset(kind: str) -> Response:
    if kind not in _TYPES:
        raise HTTPException(404)
    return Response(_joined(kind)[0], headers=_HEADERS, media_type=_TYPES[kind])


@cache
def _joined(kind: str) -> tuple[bytes, str]:
    files = sorted(Path(__file__).with_name("static").glob(f"*.{kind}"))
    content = b"\n".join(file.read_bytes() for file in files)
    return content, hashlib.sha256(content).hexdigest()[:12]
