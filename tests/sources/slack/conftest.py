from tests.kit.delivering import new_shop  # noqa: F401
from tests.kit.forges import new_scene  # noqa: F401
from tests.kit.slack_desk import desk, new_desk, workspace  # noqa: F401
