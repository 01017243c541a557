"""`darner backup`, `restore`, `rotate-key` and `move`, which work on the database itself."""

import signal
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from darner.cli import options
from darner.cli.folders import cache_folder, home_folder
from darner.cli.terminal.output import print_json, say
from darner.records.problem import Interrupted

if TYPE_CHECKING:
    from darner.projects.configuration import Configuration


def backup(
    file: Annotated[Path, typer.Argument(help="A new .tar file.")], json: options.Json = False
) -> None:
    """Write the database and the secret key to an archive. Safe while the server runs.

    Run it on the server's machine, with the server's DARNER_ variables.
    """
    from darner.projects.upkeep.backups import back_up

    names = back_up(_configuration(), file)
    size = file.stat().st_size
    if json:
        return print_json({"file": str(file.absolute()), "bytes": size, "contents": names})
    say(f"Wrote {' and '.join(names)} to {file} ({size / 1e6:,.1f} MB).")
    return say("It opens every stored credential, so keep it as you would a password.")


def restore(
    file: Annotated[Path, typer.Argument(help="What `darner backup` wrote.")],
    json: options.Json = False,
) -> None:
    """Fill a new DARNER_HOME, and an empty PostgreSQL if one is set, from an archive.

    darner then starts paused, since it no longer knows what it did after the backup.
    """
    from darner.projects.upkeep.restoring import restore as restore_from

    restored = restore_from(_configuration(), file)
    if json:
        return print_json(asdict(restored) | {"paused": True})
    say(
        f"Restored the backup of {restored.backed_up_at}. "
        f"Projects: {restored.projects}. Unfinished runs: {restored.unfinished_runs}."
    )
    say("darner is paused. Start it, cancel the runs that have ended since, and revoke again")
    return say("any token that was revoked since. Then run `darner resume`.")


def rotate_key(json: options.Json = False) -> None:
    """Encrypt every stored secret under a new key. Stop all servers and workers first.

    The new key is DARNER_NEW_SECRET_KEY, or else is made here. Browsers must sign in again.
    """
    from darner.projects.upkeep.rotation import rotate

    rotated = rotate(_configuration())
    if json:
        return print_json({"values": rotated.values, "file": rotated.file and str(rotated.file)})
    say(f"The database is under the new key. Values encrypted again: {rotated.values:,}.")
    if rotated.file:
        return say(f"The key is in {rotated.file}. Give it to any other server or worker.")
    return say("Set DARNER_SECRET_KEY to it for every server and worker.")


def move(json: options.Json = False) -> None:
    """Copy the SQLite database in DARNER_HOME to the empty PostgreSQL at DARNER_DATABASE_URL.

    Stop the server first. The SQLite file stays as it is.
    """
    from darner.projects.upkeep.moving import move_to_postgresql

    counts = move_to_postgresql(_configuration())
    if json:
        return print_json({"rows": counts})
    say(f"Copied {sum(counts.values()):,} rows in {len(counts)} tables, and counted them again.")
    return say("From now on, start darner only with DARNER_DATABASE_URL set.")


def _configuration() -> "Configuration":
    """From here on, a signal ends the command in good order."""
    from darner.projects.configuration import read_configuration

    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, _stop)
    return read_configuration(home_folder(), cache_folder())


def _stop(number: int, _frame: object) -> NoReturn:
    """By default the process would end without deleting its unfinished copy."""
    raise Interrupted(number)
