"""What a route asks for: the instance, and the caller."""

from typing import Annotated

from fastapi import Depends, Request

from darner.projects.access import Caller
from darner.projects.instance import Instance


async def _instance(request: Request) -> Instance:
    instance: Instance = request.state.instance
    return instance


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


TheInstance = Annotated[Instance, Depends(_instance)]
TheCaller = Annotated[Caller, Depends(_caller)]
