"""What the server says of a project, beside its settings."""

from darner.cli.service.client import Client, Refused
from darner.cli.terminal.output import Json


def read_capabilities(client: Client) -> dict[str, Json]:
    """By name. Empty when they can't be read, since the settings are still worth showing."""
    try:
        return {one["name"]: one for one in client.read("/capabilities")["data"]}
    except Refused:
        return {}


def is_paused(client: Client) -> bool:
    return bool(client.get("/controls")["paused"])


def read_obstacles(client: Client, settings: Json) -> list[Json]:
    """Only where darner is meant to merge, since the forge is asked."""
    return client.read("/merge-obstacles")["data"] if settings["autonomy"] == "merge" else []
