from tests.kit.terminal import terminal  # noqa: F401
