"""A project's uploaded source maps, and the events that they turn back into source."""

import posixpath
from base64 import b64decode, b64encode
from collections.abc import Callable
from contextlib import suppress

import msgspec
import zstandard
from sqlalchemy import Connection, delete, insert, select

from darner.errors.minified import file_name, without_hash
from darner.errors.source_maps import SourceMap, SourceMaps
from darner.issues.events.ids import event_id
from darner.issues.events.occurrences import clean_release
from darner.projects.instance import Instance
from darner.projects.secrets import redactor_for
from darner.records.event import Event, Frame
from darner.records.memo import Memo
from darner.records.problem import Problem
from darner.records.refusals import TooLarge
from darner.store.columns import new_id, storable
from darner.store.tables.events import source_maps

# Of a built file and its map together.
MAX_MAP_MB = 32
_MAX_MAPS_PER_EVENT = 20

_loaded: Memo[str, SourceMap] = Memo(4 * MAX_MAP_MB * 2**20 + 2**20)


def save_source_map(
    instance: Instance, project_id: str, release: str | None, upload: SourceMap
) -> None:
    """It replaces one of the same name, release and debug id. The oldest make room for it."""
    content = upload.load()
    if sum(map(len, content)) > MAX_MAP_MB * 2**20:
        raise TooLarge(
            f"{upload.script} and its map are over {MAX_MAP_MB} MB.", "Split the bundle."
        )
    upload.token(Frame(upload.script, line=1, column=1))  # Refuses a malformed map.
    packed = zstandard.compress(msgspec.msgpack.encode(content))
    sealed = instance.vault.seal(b64encode(packed).decode())
    room = instance.configuration.source_maps_mb_per_project * 2**20
    if len(sealed) > room:
        raise TooLarge(
            f"The map of {upload.script} alone passes the project's limit.",
            "Raise DARNER_SOURCE_MAPS_MB_PER_PROJECT on the server.",
        )
    identity = {
        "project_id": project_id,
        "release": clean_release(release, redactor_for(instance, project_id).text),
        "debug_id": upload.debug_id or "",
        "script": upload.script,
        "file_name": posixpath.basename(upload.script),
    }
    row = {"id": new_id(), "created_at": instance.now(), "size": len(sealed), **identity}
    with instance.database.write() as connection:
        connection.execute(delete(source_maps).filter_by(**identity))
        _keep_newest(connection, project_id, room - len(sealed))
        connection.execute(insert(source_maps).values(sealed_body=sealed, **row))


def _keep_newest(connection: Connection, project_id: str, room: int) -> None:
    own = select(source_maps.c.id, source_maps.c.size).filter_by(project_id=project_id)
    for map_id, size in connection.execute(own.order_by(source_maps.c.created_at.desc())).all():
        if (room := room - size) < 0:
            connection.execute(delete(source_maps).filter_by(id=map_id))


def restored(
    instance: Instance, project_id: str, event: Event, hide: Callable[[str], str]
) -> Event:
    """Frames that have no map stay as they are, and all do if the maps cannot be read."""
    with instance.database.read() as connection:
        found = _fitting(connection, project_id, event, clean_release(event.release, hide))
        unread = [map_id for map_id in found if map_id not in _loaded]
        bodies = select(source_maps.c.id, source_maps.c.script, source_maps.c.sealed_body)
        rows = connection.execute(bodies.where(source_maps.c.id.in_(unread))) if unread else ()
        opened = {row.id: _open(instance, *row) for row in rows}
    maps = [opened.get(map_id) or _loaded.get(map_id) for map_id in found]
    with suppress(Problem):
        event = SourceMaps(list(filter(None, maps))).restore(event) if maps else event
    return event


def _fitting(connection: Connection, project_id: str, event: Event, release: str) -> list[str]:
    """By debug id, by release and file name, or by a name that holds its content's hash."""
    frames = [frame for link in event.chain for frame in link.frames][-500:]
    debug_ids = {event_id(frame.debug_id) for frame in frames if frame.debug_id}
    names = {storable(file_name(frame)) for frame in frames}
    hashed = {name for name in names if without_hash(name) != name}
    column = source_maps.c
    own = select(column.id, column.script, column.debug_id).filter_by(project_id=project_id)
    newest: dict[tuple[str, str], str] = {}
    for fits in (
        column.debug_id.in_(debug_ids),
        column.file_name.in_(names) & (column.release == release),
        column.file_name.in_(hashed),
    ):
        for row in connection.execute(own.where(fits).order_by(column.created_at.desc())):
            newest.setdefault((row.script, row.debug_id), row.id)
    return list(newest.values())[:_MAX_MAPS_PER_EVENT]


def _open(instance: Instance, map_id: str, script: str, sealed: str) -> SourceMap:
    packed = zstandard.decompress(b64decode(instance.vault.open(sealed)))
    content = msgspec.msgpack.decode(packed, type=tuple[bytes, bytes])
    return _loaded.keep(map_id, SourceMap(script, lambda: content), len(packed))
