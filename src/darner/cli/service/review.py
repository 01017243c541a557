"""`darner review`."""


def review() -> None:
    """Review a pull request."""
    raise NotImplementedError
