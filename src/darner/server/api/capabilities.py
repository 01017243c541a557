"""What darner can do for a project."""

from fastapi import APIRouter

from darner.delivery.merging.obstacles import Obstacle, obstacles_to_merging
from darner.projects.access import Right, authorise
from darner.projects.capabilities import Capability, capabilities_of
from darner.projects.fields import Uuid
from darner.server.api.context import TheCaller, TheInstance
from darner.server.api.shapes import Answer, WholeList

router = APIRouter(tags=["settings"])


class MergeObstacle(Answer):
    code: Obstacle
    message: str
    remedy: str


@router.get("/capabilities")
def list_capabilities(
    instance: TheInstance, caller: TheCaller, project_id: Uuid
) -> WholeList[Capability]:
    """What is configured, and a remedy for each thing that is missing."""
    with instance.database.read() as connection:
        authorise(connection, caller, project_id, Right.READ)
    return WholeList(data=capabilities_of(instance, project_id))


@router.get("/merge-obstacles")
def list_merge_obstacles(
    instance: TheInstance, caller: TheCaller, project_id: Uuid
) -> WholeList[MergeObstacle]:
    """What would keep every fix from merging by itself. It asks the forge."""
    with instance.database.read() as connection:
        authorise(connection, caller, project_id, Right.READ)
    found = obstacles_to_merging(instance, project_id)
    return WholeList(
        data=[MergeObstacle(code=o, message=o.message, remedy=o.remedy) for o in found]
    )
