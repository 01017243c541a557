"""The server's model: the one that its environment names, or else the one its owner saved."""

import asyncio
import os
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints
from sqlalchemy import Connection

from darner.models.choice import (
    ENDPOINT,
    ModelChoice,
    choose_model,
    is_model_configured,
    model_at,
    model_variables,
)
from darner.models.trial import try_model
from darner.projects.access import Caller, require_operator
from darner.projects.audit import audit
from darner.projects.credentials import credential, forget_credentials, keep_credential
from darner.projects.instance import Instance
from darner.projects.instance_settings import forget_setting, keep_setting, setting
from darner.records.problem import Problem
from darner.records.refusals import Conflict

_SETTING = "model"
_KEY = "model/key"

_Word = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[!-~]+$")]


class NewModel(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    provider: Literal["anthropic", "openai", "google", "endpoint"] = Field(
        description="`endpoint` is any OpenAI-compatible chat endpoint."
    )
    model: _Word | None = Field(
        default=None, max_length=200, description="Or the provider's usual."
    )
    url: _Word | None = Field(default=None, max_length=500, description="Or the provider's own.")
    key: _Word | None = Field(
        default=None,
        max_length=4000,
        repr=False,
        description="Left out, the saved one is kept while the provider and the address stay.",
    )


def model_named(connection: Connection) -> ModelChoice:
    """Enough to price it: a saved model comes without its key. Raises a Problem if none is set."""
    if is_model_configured(os.environ):
        return choose_model(None, None, os.environ)
    if saved := _saved(connection):
        return saved
    raise Problem(
        "No model is configured.",
        "The instance's owner chooses one under Settings, or with `darner model set`.",
    )


def model_to_call(instance: Instance, connection: Connection) -> ModelChoice:
    choice = model_named(connection)
    if is_model_configured(os.environ):
        return choice
    return replace(choice, key=credential(instance, connection, _key_name(choice)) or "")


def save_model(instance: Instance, caller: Caller, new: NewModel) -> None:
    """Only once the model has answered."""
    require_operator(caller)
    if names := model_variables(os.environ):
        raise Conflict(
            "The server's environment names its model, and that wins over a saved one.",
            f"Unset {' and '.join(names)} there, and restart `darner serve`.",
        )
    choice = model_at(new.provider, new.model, new.url)
    with instance.database.read() as connection:
        key = new.key or credential(instance, connection, _key_name(choice))
    if not key and choice.provider != ENDPOINT:
        raise Problem(f"{choice.name} at {choice.url} needs a key.", "Give one.")
    asyncio.run(try_model(choice := replace(choice, key=key or "")))
    with instance.database.write() as connection:
        before = _saved(connection)
        keep_model(instance, connection, choice)
        after = _fields(choice) | ({"key": "new"} if new.key else {})
        audit(
            connection,
            caller,
            "model.change",
            instance.now(),
            target=choice.name,
            before=_fields(before) if before else None,
            after=after,
        )


def keep_model(instance: Instance, connection: Connection, choice: ModelChoice) -> None:
    """As it is, untried."""
    keep_setting(connection, _SETTING, _fields(choice))
    forget_credentials(connection, _KEY)
    if choice.key:
        keep_credential(instance, connection, _key_name(choice), choice.key)


def clear_model(connection: Connection, caller: Caller, now: float) -> None:
    require_operator(caller)
    if saved := _saved(connection):
        forget_setting(connection, _SETTING)
        forget_credentials(connection, _KEY)
        audit(connection, caller, "model.clear", now, target=saved.name, before=_fields(saved))


def _saved(connection: Connection) -> ModelChoice | None:
    saved = setting(connection, _SETTING)
    return ModelChoice(**saved) if saved else None


def _fields(choice: ModelChoice) -> dict[str, str]:
    return {"provider": choice.provider, "model": choice.model, "url": choice.url}


def _key_name(choice: ModelChoice) -> str:
    """A key is kept under its address, so that it can go to no other."""
    return f"{_KEY}/{choice.provider}/{choice.url}"
