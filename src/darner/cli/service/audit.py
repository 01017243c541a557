"""`darner audit`."""


def audit() -> None:
    """List who changed or approved what."""
    raise NotImplementedError
