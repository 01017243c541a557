from tests.kit.forges import new_scene  # noqa: F401
from tests.kit.reviewing import desk, new_desk  # noqa: F401
