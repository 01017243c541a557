"""One poll of one repository: reads what happened, and hands each thing to whoever acts on it."""

import logging
from collections.abc import Sequence
from functools import partial

from darner.delivery.pulls.happenings import on_happening
from darner.forges import interface
from darner.forges.interface import Forge
from darner.forges.records import Commented, Happening, Labeled, PullChanged
from darner.projects.forge.linking import check_link
from darner.projects.instance import Instance
from darner.projects.links import Link
from darner.projects.settings import settings_of
from darner.records import refusals
from darner.records.problem import Outage, Problem
from darner.sources.forge.asking import hear_request
from darner.sources.forge.handled import handled_ids, mark_handled
from darner.sources.forge.requests import as_request
from darner.sources.review.asking import as_review_request, hear_review_request
from darner.sources.review.pulls import hear_pull_change

# These leave the cursor where it was, so the next poll goes on from the same happening.
_PASSING = (Outage, interface.AccessLost, refusals.Unavailable)

_log = logging.getLogger(__name__)


def handle_all(instance: Instance, forge: Forge, link: Link, found: Sequence[Happening]) -> None:
    """One that fails for good is logged and passed over, so that it holds up no other."""
    project_id, login = link.project_id, forge.own_login()
    with instance.database.read() as connection:
        done = handled_ids(connection, project_id)
        rules = settings_of(connection, project_id).fix_requests
    work = []
    for happening in (one for one in found if one.id not in done):
        if asked := as_request(happening, rules, login):
            work.append(partial(hear_request, instance, forge, link, asked))
        elif _is_on_pull(happening):
            if written := as_review_request(happening, login):
                work.append(partial(hear_review_request, instance, forge, link, written))
            if isinstance(happening, PullChanged):
                work.append(partial(hear_pull_change, instance, forge, link, happening.number))
            work.append(partial(_deliver, instance, project_id, happening))
    if work:
        check_link(instance, forge, link)
    for step in work:
        try:
            step()
        except _PASSING:
            raise
        except Exception as failure:
            is_fault = not isinstance(failure, Problem)
            _log.error("Passed over a change in %s: %s", link.full_name, failure, exc_info=is_fault)


def _is_on_pull(happening: Happening) -> bool:
    if isinstance(happening, Commented):
        return happening.on_pull
    return not isinstance(happening, Labeled)


def _deliver(instance: Instance, project_id: str, happening: Happening) -> None:
    """A crash between these two steps repeats the first, which can bear that."""
    on_happening(instance, project_id, happening)
    with instance.database.write() as connection:
        mark_handled(connection, project_id, happening.id, instance.now())
