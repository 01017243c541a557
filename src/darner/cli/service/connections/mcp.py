"""`darner mcp`."""

from darner.cli.options import Json, Project
from darner.cli.service.client import Client


def mcp(project: Project = None, as_json: Json = False) -> None:
    """Serve every read to an agent, over standard input and output."""
    import asyncio

    from darner.cli.service.connections.mcp_relay import relay

    asyncio.run(relay(Client(), project))
