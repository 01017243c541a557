"""Writes an instance's database and secret key to one archive, and reads them back."""

import hashlib
import lzma
import os
import shutil
import tarfile
import tempfile
import zlib
from pathlib import Path

from darner.projects.configuration import Configuration
from darner.projects.instance import DATABASE_FILE, KEY_FILE, fitting_key, is_key_of, used_database
from darner.records.problem import Problem
from darner.store.backup import snapshot

DUMP_FILE = "darner.dump"

_CONTENTS = ([DATABASE_FILE, KEY_FILE], [DUMP_FILE, KEY_FILE])


def back_up(configuration: Configuration, file: Path) -> list[str]:
    """The names in the archive. It appears whole or not at all, and replaces nothing."""
    if os.path.lexists(file):
        raise Problem(f"{file} exists already.", "Give another name.")
    try:
        with (
            used_database(configuration) as database,
            tempfile.TemporaryDirectory(prefix=".darner-backup-", dir=file.parent) as folder,
        ):
            with database.read() as connection:
                key = fitting_key(connection, configuration)
            parts = [Path(folder, DATABASE_FILE if database.is_sqlite else DUMP_FILE)]
            snapshot(database, parts[0])
            with database.read() as connection:
                if not is_key_of(connection, key):
                    raise Problem("The secret key changed during the backup.", "Try again.")
            parts.append(Path(folder, KEY_FILE))
            parts[1].write_bytes(key)
            whole = _archive(parts, Path(folder, "archive"))
            file.touch(exist_ok=False)
            whole.replace(file)
    except OSError as error:
        raise Problem(f"Cannot write {file}: {error.strerror}.", "Check the folder.") from None
    return [part.name for part in parts]


def unpack(file: Path, folder: Path) -> float:
    """Gives the time of the backup. An archive that tar has repacked has no checksums."""
    damaged = Problem(f"{file} is damaged, or is not a backup of darner.", "Use another.")
    try:
        content = file.open("rb")
    except OSError as error:
        raise Problem(f"Cannot read {file}: {error.strerror}.", "Check the path.") from None
    try:
        with content, tarfile.open(fileobj=content, mode="r:*") as archive:
            members = archive.getmembers()
            if sorted(one.name for one in members) not in _CONTENTS:
                raise damaged
            for member in members:
                if not (member.isreg() and (source := archive.extractfile(member))):
                    raise damaged
                (part := folder / member.name).touch(mode=0o600)
                with part.open("wb") as copy:
                    shutil.copyfileobj(source, copy, 2**20)
                    copy.flush()
                    os.fsync(copy.fileno())
                if member.pax_headers.get("comment") not in (None, _checksum(part)):
                    raise damaged
    except (tarfile.TarError, EOFError, OSError, zlib.error, lzma.LZMAError) as error:
        # gzip and bzip2 report damage as an OSError with no number. The disk's have one.
        if getattr(error, "errno", None):
            raise
        raise damaged from None
    return members[0].mtime


def _archive(parts: list[Path], file: Path) -> Path:
    def with_checksum(member: tarfile.TarInfo) -> tarfile.TarInfo:
        # tar itself checks only headers, and passes over a comment.
        member.pax_headers = {"comment": _checksum(file.with_name(member.name))}
        return member

    file.touch(mode=0o600)
    with file.open("wb") as written:
        with tarfile.open(fileobj=written, mode="w") as archive:
            for part in parts:
                part.chmod(0o600)
                archive.add(part, part.name, filter=with_checksum)
        written.flush()
        os.fsync(written.fileno())
    return file


def _checksum(file: Path) -> str:
    with file.open("rb") as content:
        return f"sha256:{hashlib.file_digest(content, 'sha256').hexdigest()}"
