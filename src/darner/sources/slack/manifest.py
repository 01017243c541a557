"""The Slack app that darner needs, as a manifest to paste."""

from enum import StrEnum
from typing import Any

WEBHOOK_PATH = "/webhooks/slack"
SCOPES = (
    "app_mentions:read",
    "channels:history",
    "channels:read",
    "chat:write",
    "groups:history",
    "groups:read",
    "users:read",
)


class SlackMode(StrEnum):
    """How mentions arrive: on a WebSocket that darner opens, or at darner's public address."""

    SOCKET = "socket"
    EVENTS = "events"


def manifest_for(mode: SlackMode, public_url: str) -> dict[str, Any]:
    address = {"request_url": public_url + WEBHOOK_PATH} if mode is SlackMode.EVENTS else {}
    return {
        "display_information": {
            "name": "darner",
            "description": "Mention it with a problem, and it proposes a fix as a pull request.",
        },
        "features": {"bot_user": {"display_name": "darner", "always_online": True}},
        "oauth_config": {"scopes": {"bot": list(SCOPES)}},
        "settings": {
            "event_subscriptions": {**address, "bot_events": ["app_mention"]},
            "socket_mode_enabled": mode is SlackMode.SOCKET,
            "token_rotation_enabled": False,
        },
    }
