"""`darner mcp`."""


def mcp() -> None:
    """Serve every read to an agent, over standard input and output."""
    raise NotImplementedError
