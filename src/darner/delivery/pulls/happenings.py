"""What happens on one of darner's pull requests brings its next check forward, and may ask more."""

import re

from sqlalchemy import select

from darner.delivery.pulls.asks import Ask, AskKind, add_ask
from darner.delivery.pulls.rows import wake
from darner.forges.interface import Forge
from darner.forges.mentions import addressed_lines, is_command
from darner.forges.records import Commented, Happening, Reviewed
from darner.projects.forge.accounts import forge_of
from darner.projects.instance import Instance
from darner.projects.links import link_of
from darner.projects.secrets import redactor_for
from darner.records.excerpts import hidden_excerpt
from darner.store.tables.pull_requests import pull_requests

_MAX_CHARACTERS = 4000


def on_happening(instance: Instance, project_id: str, happening: Happening) -> None:
    """It may ask the forge for someone's role, and can be repeated."""
    with instance.database.read() as connection:
        if (link := link_of(connection, project_id)) is None:
            return
        same = {"repository": link.repository_key, "number": happening.number}
        known = select(pull_requests).filter_by(project_id=project_id, **same)
        if (pull := connection.execute(known).first()) is None:
            return
    ask = None
    if isinstance(happening, Commented | Reviewed) and (forge := forge_of(instance, link)):
        ask = _ask_in(happening, forge, instance, project_id)
    with instance.database.write() as connection:
        wake(connection, pull.run_id, instance.now())
        if ask:
            add_ask(connection, pull, ask, instance.now())


def kind_of(written: Commented | Reviewed, own_login: str) -> AskKind | None:
    """`@darner ci` stands alone on its line, since "@darner ci fails" asks for something else."""
    if written.by.is_bot or written.by.login.lower() == own_login.lower():
        return None
    addressed = addressed_lines(written.text, own_login)
    # `@darner review` asks for a review of the pull request, and for no change to it.
    if not (lines := [line for line in addressed if not is_command(line, "review")]):
        return None
    if written.edited:
        return AskKind.EDITED
    only_ci = {line.lower().rstrip(".!") for line in lines} == {"ci"}
    ends_line = re.search(r"\bci[.! \t]{0,8}\r?$", written.text, re.IGNORECASE | re.MULTILINE)
    return AskKind.CI if only_ci and ends_line else AskKind.REVISION


def _ask_in(
    written: Commented | Reviewed, forge: Forge, instance: Instance, project_id: str
) -> Ask | None:
    login, kind = written.by.login, kind_of(written, forge.own_login())
    if kind is None or not forge.role(login).can_write:
        return None
    place = ""
    if isinstance(written, Commented) and written.path:
        place = f" on {written.path}" + (f", line {written.line}" if written.line else "")
    said = f"Comment by {login}{place}:\n{written.text}"
    text = hidden_excerpt(said, redactor_for(instance, project_id).text, _MAX_CHARACTERS, head=0.7)
    return Ask(written.id, kind, login, text)
