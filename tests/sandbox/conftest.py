import pytest

from darner.sandbox.choice import open_sandbox


@pytest.fixture
def bubblewrap(tmp_path):
    """With an empty cache."""
    return open_sandbox(tmp_path / "cache", backend="bubblewrap")
