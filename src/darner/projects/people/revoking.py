"""Ends tokens, with those that they made. Whoever makes a link can use it, so sign-ins count."""

from sqlalchemy import ColumnElement, Connection, Select, delete, exists, select, update

from darner.projects.access import Caller
from darner.projects.people.minting import Token, audit_token, find_tokens, in_charge, unexpired
from darner.records.refusals import NotFound
from darner.store.tables.projects import sign_in_links, tokens


def revoke_token(
    connection: Connection, caller: Caller, token_id: str, now: float, *, keep_made: bool = False
) -> list[Token]:
    """The other tokens that end with it."""
    this = tokens.c.id == token_id
    if not find_tokens(connection, this & in_charge(caller) & unexpired(now)):
        raise NotFound("You have no token with that ID.", "See `darner token list`.")
    if keep_made:
        _audit_endings(connection, caller, this, now)
        # Its row stays, so that what it made can still be traced to whoever made it.
        connection.execute(update(tokens).where(this).values(expires_at=now))
        return []
    ended = _end(connection, caller, tokens.c.id.in_(_family(this, caller)), now)
    return [token for token in ended if token.id != token_id]


def revoke_grants(
    connection: Connection, caller: Caller, project_id: str, person_id: str, now: float
) -> list[Token]:
    """Ends the tokens and links that a person made for a project and for its other members."""
    family = _family(tokens.c.person_id == person_id, caller)
    links = delete(sign_in_links).filter_by(project_id=project_id)
    others = sign_in_links.c.person_id != person_id
    connection.execute(links.where(sign_in_links.c.made_by.in_(family), others))
    granted = (tokens.c.project_id == project_id) & tokens.c.person_id.is_distinct_from(person_id)
    return _end(connection, caller, tokens.c.id.in_(family) & granted, now)


def forget_expired(connection: Connection, now: float) -> None:
    """A token is kept while any that it made is."""
    connection.execute(delete(sign_in_links).where(sign_in_links.c.expires_at <= now))
    makers = (table.c.made_by == tokens.c.id for table in (tokens.alias(), sign_in_links))
    childless = [~exists().where(made) for made in makers]
    connection.execute(delete(tokens).where(tokens.c.expires_at <= now, *childless))


def _family(first: ColumnElement[bool], caller: Caller) -> Select[str]:
    """Those tokens, what they made, and so on. It stops at the caller's, who stays signed in."""
    family, made = (
        select(tokens.c.id).where(first).cte(recursive=True, nesting=True),
        tokens.alias(),
    )
    is_next = (made.c.made_by == family.c.id) & (made.c.id != caller.token_id)
    return select(family.union(select(made.c.id).where(is_next)).c.id)


def _end(
    connection: Connection, caller: Caller, chosen: ColumnElement[bool], now: float
) -> list[Token]:
    """Those of them that still worked."""
    ended = _audit_endings(connection, caller, chosen, now)
    connection.execute(delete(tokens).where(chosen))
    return ended


def _audit_endings(
    connection: Connection, caller: Caller, chosen: ColumnElement[bool], now: float
) -> list[Token]:
    ending = find_tokens(connection, chosen & unexpired(now))
    for token in ending:
        audit_token(connection, caller, "token.revoke", token, now)
    return ending
