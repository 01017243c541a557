from tests.kit.delivering import new_shop  # noqa: F401
from tests.kit.forges import new_scene  # noqa: F401
