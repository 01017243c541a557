from tests.kit.delivering import new_shop  # noqa: F401
from tests.kit.forges import new_scene  # noqa: F401
from tests.kit.merging import merger, new_merger  # noqa: F401
from tests.kit.shipping import new_shipper  # noqa: F401
