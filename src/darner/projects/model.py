"""The server's model: the one that its environment names, or else the one its owner saved."""

import os
from dataclasses import replace

from sqlalchemy import Connection, select

from darner.models.choice import ModelChoice, choose_model, is_model_configured
from darner.projects.credentials import credential
from darner.projects.instance import Instance
from darner.store.tables.projects import instance_settings

_SETTING = "model"
_KEY = "model/key"


def model_named(connection: Connection) -> ModelChoice:
    """Enough to price it: a saved model comes without its key. Raises a Problem if none is set."""
    saved = connection.scalar(select(instance_settings.c.value).filter_by(name=_SETTING))
    if saved and not is_model_configured(os.environ):
        return ModelChoice(**saved)
    return choose_model(None, None, os.environ)


def model_to_call(instance: Instance, connection: Connection) -> ModelChoice:
    choice = model_named(connection)
    if is_model_configured(os.environ):
        return choice
    return replace(choice, key=credential(instance, connection, _KEY) or "")
