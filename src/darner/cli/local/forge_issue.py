"""Reads the forge's issue that `darner fix` is given."""

import os
from collections.abc import Mapping
from contextlib import closing

from darner.cli.local.assignment import Assignment
from darner.cli.local.checkout import Checkout
from darner.cli.local.forge_access import open_destination, remote_urls, servers
from darner.cli.local.pull_request import patiently
from darner.forges.addresses import GITHUB, is_on, parse_address
from darner.git.repository import Repository
from darner.publishing.handover import Subject
from darner.publishing.issue_text import issue_task
from darner.records.problem import Problem
from darner.redaction.redactor import Redactor


def read_forge_issue(url: str, checkout: Checkout, redactor: Redactor) -> Assignment | None:
    """None when the URL is not a forge's."""
    number = issue_number(url, checkout.repository, os.environ)
    if number is None:
        return None
    with closing(open_destination(url, redactor).forge) as forge:
        issue = patiently(lambda: forge.issue(number))
    if issue is None:
        raise Problem("The repository has no issue with that number.", "Check the address.")
    if not issue.is_open:
        raise Problem(f"Issue {issue.number} is closed.", "Reopen it if it still needs a fix.")
    resource, *others = checkout.resources()
    if others:
        names = ", ".join(one.name for one in (resource, *others))
        raise Problem("The issue could be in several resources.", f"Give --resource: {names}.")
    task = issue_task(issue, redactor)
    return Assignment(task, resource, Subject(forge_issue=issue.number), issue.url)


def issue_number(url: str, repository: Repository, environ: Mapping[str, str]) -> int | None:
    """The issue's number, if this is a forge's issue. A Sentry issue's URL has the same shape."""
    address = parse_address(url)
    if address is None or address.number is None:
        return None
    remotes = {remote: parse_address(remote) for remote in remote_urls(repository).values()}
    names = [
        found.full_name.lower()
        for remote, found in remotes.items()
        if found and is_on(remote, found, address.server)
    ]
    if address.full_name.lower() in names:
        return address.number
    if names or address.server in (GITHUB, *(server.url for server in servers(environ))):
        raise Problem(
            f"The issue is in {address.full_name}, which is no remote of {repository.folder}.",
            "Name that repository's checkout with --repo.",
        )
    return None
