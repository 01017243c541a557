"""The ways to ask for a fix: on the forge, and in person."""

import re

from sqlalchemy import Connection

from darner.forges.addresses import parse_address
from darner.forges.interface import Forge
from darner.forges.records import Commented, Labeled
from darner.projects.access import Caller
from darner.projects.audit import Actor, audit
from darner.projects.binding import BlockerCode
from darner.projects.capabilities import has_sandbox
from darner.projects.forge.accounts import forge_of
from darner.projects.forge.linking import check_link
from darner.projects.instance import Instance
from darner.projects.links import Link, link_of
from darner.projects.secrets import redactor_for
from darner.records.problem import Problem
from darner.records.refusals import Conflict, NotFound, RefusalCode
from darner.records.statuses import RunTrigger
from darner.sources.forge.eligibility import Asking
from darner.sources.forge.handled import mark_handled
from darner.sources.forge.recording import Recorded, has_room_for_strangers, record_request
from darner.sources.forge.requests import Request, asking_of, read_request, request_on

_NUMBER = re.compile(r"#?([1-9][0-9]{0,8})")


def hear_request(instance: Instance, forge: Forge, link: Link, asked: Commented | Labeled) -> None:
    """Its run and the mark that it was handled are saved together. It never writes to the forge."""
    asking = asking_of(forge, asked)
    if asking.edited or not asking.can_write:
        with instance.database.read() as connection:
            if not has_room_for_strangers(connection, link.project_id, instance.now()):
                return
    request = read_request(forge, asked, asking, redactor_for(instance, link.project_id))
    sandbox, now = has_sandbox(instance), instance.now()
    with instance.database.write() as connection:
        if request and mark_handled(connection, link.project_id, asked.id, now):
            _record(connection, link, request, Actor(asked.by.login), now, has_sandbox=sandbox)


def ask_in_person(instance: Instance, project_id: str, issue: str, caller: Caller) -> str:
    """The queued run's id. A refusal is raised once it is recorded."""
    with instance.database.read() as connection:
        link = link_of(connection, project_id)
    if not (link and (forge := forge_of(instance, link))):
        raise Conflict.of(BlockerCode.FORGE_REQUIRED)
    number = issue_number(issue, link)
    check_link(instance, forge, link)
    if (found := forge.issue(number)) is None:
        cause = f"{link.full_name} has no issue {number}."
        raise NotFound(cause, "Give an issue, not a pull request.", RefusalCode.ISSUE_NOT_FOUND)
    asking, redactor = Asking(trigger=RunTrigger.PERSON), redactor_for(instance, project_id)
    request, sandbox = (
        request_on(forge, found, asking, caller.name, redactor),
        has_sandbox(instance),
    )
    with instance.database.write() as connection:
        recorded = _record(connection, link, request, caller, instance.now(), has_sandbox=sandbox)
    if code := recorded.refusal:
        raise Conflict(code.message, recorded.detail or code.remedy, code)
    return recorded.run_id


def _record(
    connection: Connection,
    link: Link,
    request: Request,
    by: Caller | Actor,
    now: float,
    *,
    has_sandbox: bool,
) -> Recorded:
    recorded = record_request(connection, link, request, now, has_sandbox=has_sandbox)
    if not recorded.refusal:
        project_id, run_id = link.project_id, recorded.run_id
        asked = {"issue": f"#{request.number}"}
        audit(
            connection, by, "run.start", now, project_id=project_id, target_id=run_id, after=asked
        )
    return recorded


def issue_number(issue: str, link: Link) -> int:
    """From `#12`, `12`, or the issue's URL in the linked repository."""
    address, own = parse_address(issue), parse_address(link.url)
    if address and address.number and own:
        if (address.server, address.full_name.lower()) != (own.server, own.full_name.lower()):
            cause = f"The issue is not in the project's repository, {link.full_name}."
            raise Problem(cause, "Name its project with --project.")
        issue = str(address.number)
    if found := _NUMBER.fullmatch(issue.strip()):
        return int(found[1])
    raise Problem("That names no issue on the forge.", "Give its URL, or its number as '#12'.")
