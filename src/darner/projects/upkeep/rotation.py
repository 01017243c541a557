"""Puts every encrypted value under a new key, or none."""

import time
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection

from darner.projects.audit import DARNER, audit
from darner.projects.configuration import Configuration
from darner.projects.instance import (
    KEY_FILE,
    NEXT_KEY_FILE,
    fitting_key,
    is_key_of,
    save_key_check,
    stopped_database,
)
from darner.projects.vault import Vault, new_key, save_key
from darner.records.problem import Problem
from darner.store.locks import Lock, take_turn
from darner.store.schema import require_alone, upgrade
from darner.store.sealed import rewrite_sealed, sealed_columns


class Rotated(NamedTuple):
    """`file` holds the new key, unless the operator keeps it in the environment."""

    values: int
    file: Path | None


def rotate(configuration: Configuration) -> Rotated:
    """The new key is on disk before the commit, and the next `fitting_key` puts it in place."""
    given = configuration.new_secret_key
    file = None if configuration.secret_key else configuration.home / KEY_FILE
    if not (given or file):
        raise Problem(
            "The key comes from DARNER_SECRET_KEY, which darner cannot change.",
            "Make one with `openssl rand -base64 32`, keep it, and set DARNER_NEW_SECRET_KEY.",
        )
    key = given.get_secret_value().encode() if given else new_key()
    vault, count = Vault(key), 0
    with stopped_database(configuration) as database:
        with database.write() as connection:
            upgrade(connection)
            take_turn(connection, Lock.SECRET_KEY)
            require_alone(connection)
            if file:
                # An earlier rotation may have left the only fitting key in the next key's place.
                fitting_key(connection, configuration)
                save_key(configuration.home / NEXT_KEY_FILE, key)
            if not is_key_of(connection, key):
                count = _reseal(connection, Vault(fitting_key(connection, configuration)), vault)
        if file:
            with database.read() as connection:
                fitting_key(connection, configuration)
    return Rotated(count, file)


def _reseal(connection: Connection, old: Vault, new: Vault) -> int:
    count = 0
    for column in sealed_columns():
        try:
            count += rewrite_sealed(connection, column, lambda sealed: new.seal(old.open(sealed)))
        except Problem:
            raise Problem(
                f"A value in {column} is damaged, so nothing was changed.",
                "Set it again or remove it, then try again.",
            ) from None
    save_key_check(connection, new)
    audit(connection, DARNER, "instance.rotate_key", time.time())
    return count
