"""The server's model. For the instance's owner."""

from fastapi import APIRouter

from darner.projects import model
from darner.projects.access import Right, require_operator
from darner.projects.model_view import ServerModel, server_model
from darner.server.api.context import TheCaller, TheInstance

router = APIRouter(tags=["model"])


@router.get("/model")
def get_model(instance: TheInstance, caller: TheCaller) -> ServerModel:
    require_operator(caller, Right.READ)
    return server_model(instance)


@router.put("/model")
def set_model(instance: TheInstance, caller: TheCaller, new: model.NewModel) -> ServerModel:
    """Makes one tiny call first, and saves nothing if that fails."""
    model.save_model(instance, caller, new)
    return server_model(instance)


@router.delete("/model")
def clear_model(instance: TheInstance, caller: TheCaller) -> ServerModel:
    """Forgets the saved model and its key. One that the environment names stays."""
    with instance.database.write() as connection:
        model.clear_model(connection, caller, instance.now())
    return server_model(instance)
