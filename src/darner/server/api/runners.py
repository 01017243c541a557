"""The instance's sandbox runners."""

from fastapi import APIRouter
from pydantic import Field

from darner.projects import runners
from darner.projects.access import Right, require_operator
from darner.projects.fields import Name, Uuid
from darner.projects.runners import AddedRunner, Runner
from darner.server.api.context import TheCaller, TheInstance
from darner.server.api.shapes import Body, WholeList

router = APIRouter(tags=["runners"])


class NewRunner(Body):
    name: Name


class Runners(WholeList[Runner]):
    in_use: bool = Field(description="Whether commands run on runners alone.")


@router.get("/runners")
def list_runners(instance: TheInstance, caller: TheCaller) -> Runners:
    require_operator(caller, Right.READ)
    with instance.database.read() as connection:
        in_use = runners.uses_runners(connection, instance.configuration)
        return Runners(data=runners.runners_of(connection, instance.now()), in_use=in_use)


@router.post("/runners", status_code=201)
def add_runner(instance: TheInstance, caller: TheCaller, new: NewRunner) -> AddedRunner:
    """From the first one on, commands run on runners alone."""
    with instance.database.write() as connection:
        return runners.add_runner(instance, connection, caller, new.name)


@router.delete("/runners/{runner_id}", status_code=204)
def remove_runner(instance: TheInstance, caller: TheCaller, runner_id: Uuid) -> None:
    """Its token ends at once, and its jobs go to other runners."""
    runners.remove_runner(instance, caller, runner_id)


@router.delete("/runner-use", status_code=204)
def stop_using_runners(instance: TheInstance, caller: TheCaller) -> None:
    """Commands run in the server's own sandbox again. Every runner must have been removed."""
    runners.stop_using_runners(instance, caller)
