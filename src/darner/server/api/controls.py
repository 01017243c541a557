"""The pause switch and the budgets, which hold for every project."""

from fastapi import APIRouter
from sqlalchemy import Connection

from darner.projects import controls
from darner.projects.controls import Controls
from darner.runs.spending import Spent, spent_today
from darner.server.api.context import TheCaller, TheInstance

router = APIRouter(tags=["controls"])


class CurrentControls(Controls):
    spent_today: Spent


@router.get("/controls")
def get_controls(instance: TheInstance) -> CurrentControls:
    with instance.database.read() as connection:
        return _view(connection, controls.controls_of(connection), instance.now())


@router.patch("/controls")
def change_controls(instance: TheInstance, caller: TheCaller, body: Controls) -> CurrentControls:
    """What is left out keeps its saved value."""
    now = instance.now()
    with instance.database.write() as connection:
        return _view(connection, controls.change_controls(connection, caller, body, now), now)


def _view(connection: Connection, current: Controls, now: float) -> CurrentControls:
    return CurrentControls(**dict(current), spent_today=spent_today(connection, now))
