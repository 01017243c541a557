"""Lays an issue's latest trace against its repository, so that each frame can show its code."""

from copy import copy
from dataclasses import replace

from darner.errors.mapping import map_error
from darner.fixing.shelf import Shelf
from darner.projects.instance import Instance
from darner.projects.links import link_of
from darner.projects.mirrors import mirrored
from darner.records.event import Event, Frame, MappedFrame
from darner.redaction.redactor import Redactor

_AROUND = 5


def with_source(instance: Instance, project_id: str, event: Event, redactor: Redactor) -> Event:
    """An SDK sends the lines around each frame; a log does not. Nothing is fetched for this."""
    if any(frame.before or frame.after for raised in event.chain for frame in raised.frames):
        return event
    with instance.database.read() as connection:
        link = link_of(connection, project_id)
    repository = link and mirrored(instance, link)
    if not (link and repository and (head := repository.tip(link.production_branch))):
        return event
    tree = repository.tree(head)
    if not (error := map_error(event, tree)):
        return event
    shelf = Shelf(tree, copy(redactor).source)
    chain = (
        replace(
            raised,
            frames=tuple(_quoted(*pair, shelf) for pair in zip(raised.frames, places, strict=True)),
        )
        for raised, places in zip(event.chain, error.frames, strict=True)
    )
    return replace(event, chain=tuple(chain))


def _quoted(frame: Frame, place: MappedFrame | None, shelf: Shelf) -> Frame:
    """A frame whose own line is not in the file any more keeps that line alone."""
    if not (place and place.line and shelf.can_read(place.path)):
        return replace(frame, in_app=place is not None)
    lines, at = shelf.lines(place.path), place.line - 1
    if at >= len(lines) or (frame.code and not place.verified):
        return replace(frame, in_app=True)
    before, after = lines[max(0, at - _AROUND) : at], lines[at + 1 : at + 1 + _AROUND]
    return replace(frame, in_app=True, code=lines[at], before=tuple(before), after=tuple(after))
