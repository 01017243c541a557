"""What the operator tells the service through its environment."""

import os
from pathlib import Path
from typing import Literal

from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from darner.records.defaults import (
    COMMAND_MEMORY_MB,
    COMMAND_SECONDS,
)
from darner.records.problem import Problem

_ON_POSTGRESQL = "on-postgresql"


class Configuration(BaseSettings):
    """Each field is a variable: `public_url` is DARNER_PUBLIC_URL."""

    model_config = SettingsConfigDict(env_prefix="DARNER_", env_ignore_empty=True, frozen=True)

    home: Path
    cache: Path
    database_url: SecretStr | None = None
    secret_key: SecretStr | None = None
    # Only `darner rotate-key` reads it.
    new_secret_key: SecretStr | None = None
    # Opens /metrics, and nothing else.
    metrics_token: SecretStr | None = Field(default=None, min_length=16)
    # For how long after SIGTERM the server goes on, while /readyz turns a load balancer away.
    drain_seconds: float = Field(default=0, ge=0, le=600)
    # Where SDKs and people reach the server. By default, the address that it listens on.
    public_url: str = Field(default="", pattern=r"^(https?://[^\s/@?#]+(/[^\s?#]*)?)?$")
    sandbox: Literal["auto", "bubblewrap", "docker", "podman", "runners"] = "auto"
    command_seconds: int = Field(default=COMMAND_SECONDS, ge=1)
    memory_mb: int = Field(default=COMMAND_MEMORY_MB, ge=64)
    projects_at_once: int = Field(default=8, ge=1, le=256)
    # The other workers take over from one that has been silent for this long.
    worker_timeout_seconds: float = Field(default=30, ge=1)
    # For each key, and for exceptions and messages apart. 0 lifts the cap.
    new_issues_per_hour: int = Field(default=1000, ge=0)
    new_browser_issues_per_hour: int = Field(default=100, ge=0)
    event_days: int = Field(default=30, ge=1)
    events_per_project: int = Field(default=2_000_000, ge=1, le=10**12)
    issues_per_project: int = Field(default=100_000, ge=1, le=10**12)
    samples_mb: int = Field(default=2000, ge=1)
    source_maps_mb_per_project: int = Field(default=500, ge=1)


def read_configuration(home: Path, cache: Path) -> Configuration:
    try:
        configuration = Configuration(home=home, cache=cache)
    except ValidationError as error:
        first = error.errors()[0]
        name = f"DARNER_{first['loc'][0]}".upper()
        # pydantic counts a secret's characters as items.
        said = first["msg"].replace("items after validation", "characters")
        raise Problem(f"{name} is not valid: {said}.", "Correct it or unset it.") from None
    if not configuration.database_url and (mark := postgresql_mark(home)):
        raise Problem(
            f"The database of {home} is in PostgreSQL, and DARNER_DATABASE_URL is not set.",
            f"Set it. To use SQLite there instead, delete {mark}.",
        )
    return configuration


def postgresql_mark(home: Path) -> Path | None:
    return mark if os.path.lexists(mark := home / _ON_POSTGRESQL) else None


def mark_on_postgresql(home: Path) -> None:
    """Else a command without the variable would take an old SQLite file for the instance.

    It would back that up, or rotate its key and so destroy the one that PostgreSQL's data needs.
    """
    (home / _ON_POSTGRESQL).touch(mode=0o600)
