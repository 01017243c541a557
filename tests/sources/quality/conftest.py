import pytest

from tests.kit.forges import new_scene  # noqa: F401
from tests.kit.quality import quality_in


@pytest.fixture
def quality(instance, tmp_path, model):
    return quality_in(instance, tmp_path / "repo", model)
