"""Connects a project to its repository, and disconnects it."""

from collections.abc import Sequence
from dataclasses import asdict, replace

from sqlalchemy import Connection, delete, insert

from darner.git.mirror import NoAccess, default_branch
from darner.git.repository import Repository
from darner.projects.access import Caller
from darner.projects.audit import audit
from darner.projects.binding import after_relinking, rebind
from darner.projects.forge.linking import accounts_for, forge_link
from darner.projects.instance import Instance
from darner.projects.links import Link, link_of
from darner.projects.locations import locate
from darner.projects.merging import restart_merging
from darner.projects.mirrors import fetch_repository, prune_mirrors, remote_for
from darner.projects.projects import lock_project
from darner.projects.resources import sync_resources
from darner.projects.secret_stamps import note_change
from darner.proof.commands.folder import Folder
from darner.proof.commands.settings import Settings, committed_settings
from darner.records.problem import Problem
from darner.records.refusals import Forbidden
from darner.records.resource import clean_root
from darner.store.columns import new_id
from darner.store.tables.projects import repository_links


def connect_repository(
    instance: Instance,
    project_id: str,
    address: str,
    *,
    branch: str | None = None,
    root: str | None = None,
    token: str | None = None,
    as_server: bool = True,
    by: Caller | None = None,
) -> Link:
    """Saves the link only once it has been fetched. At the same URL, what is left out is kept.

    Without `as_server`, git may not use the server's own files, ssh identity or saved logins.
    The audit log names `by`.
    """
    location = locate(address, token)
    with instance.database.read() as connection:
        earlier, accounts = link_of(connection, project_id), accounts_for(connection, location.url)
    same = earlier if earlier and earlier.url == location.url else None
    sealed = instance.vault.seal(location.login) if location.login else None
    link = Link(
        project_id=project_id,
        id=new_id(),
        identity=location.identity,
        url=location.url,
        full_name=location.full_name,
        production_branch=branch or (same.production_branch if same else ""),
        root_directory=same.root_directory if same and root is None else clean_root(root or ""),
        updated_at=instance.now(),
        sealed_login=sealed or (same.sealed_login if same else None),
    )
    if forged := forge_link(instance, link, earlier, accounts, as_server=as_server):
        link = forged
        if earlier and earlier.identity in (link.identity, location.identity):
            kept_root = earlier.root_directory if root is None else link.root_directory
            kept_branch = branch or earlier.production_branch
            link = replace(link, production_branch=kept_branch, root_directory=kept_root)
    elif not (link.sealed_login or as_server):
        raise Forbidden(
            "Only the instance's owner may use a path on the server, its identity or its forges.",
            "Give an https URL and a token, or ask them.",
        )
    try:
        if not link.production_branch:
            link = replace(link, production_branch=default_branch(remote_for(instance, link)))
        declared = _declared_resources(fetch_repository(instance, link), link)
        with instance.database.write() as connection:
            if by:
                _audit_connecting(connection, by, link, has_new_token=sealed is not None)
            link = _save(connection, link, location.identity)
            sync_resources(connection, project_id, declared, link.updated_at)
    except NoAccess as refusal:
        if forged or link.sealed_login or not link.url.startswith(("http://", "https://")):
            raise
        raise NoAccess(
            refusal.cause,
            "Check the address. If the repository is private, add an account with "
            "`darner forge add`, or give a token with `darner git connect --with-token`.",
        ) from refusal
    finally:
        prune_mirrors(instance, project_id)
    return link


def _audit_connecting(
    connection: Connection, by: Caller, link: Link, *, has_new_token: bool
) -> None:
    def told(one: Link) -> dict[str, object]:
        place = {"url": one.url, "branch": one.production_branch, "root": one.root_directory}
        return place | {"through_forge": bool(one.forge_account_id)}

    earlier = link_of(connection, link.project_id)
    audit(
        connection,
        by,
        "repository.connect",
        link.updated_at,
        project_id=link.project_id,
        target=link.full_name,
        before=told(earlier) if earlier else None,
        after=told(link) | ({"token": "new"} if has_new_token else {}),
    )


def _declared_resources(repository: Repository, link: Link) -> Sequence[Settings]:
    branch, root = link.production_branch, link.root_directory
    if not (head := repository.tip(branch)):
        raise Problem(f"{link.url} has no branch {branch}.", "Push it, or name one with --branch.")
    tree = repository.tree(head)
    if root and not Folder(tree, root).files:
        raise Problem(f"{branch} has no folder {root}.", "Give a path from the repository's top.")
    return committed_settings(tree)


def _save(connection: Connection, link: Link, by_address: str) -> Link:
    """`by_address` is the identity that the repository has where no forge gives it one."""
    project_id = link.project_id
    lock_project(connection, project_id)
    earlier = link_of(connection, project_id)
    if earlier and earlier.identity == by_address != link.identity:
        rebind(connection, project_id, by_address, link.identity, link.updated_at)
        earlier = replace(earlier, identity=link.identity)
    # Deployments are verified against a link's id, and a new token must not void them.
    if earlier and _code_of(earlier) == _code_of(link):
        link = replace(link, id=earlier.id)
    elif earlier:
        restart_merging(connection, project_id, link.updated_at)
    connection.execute(delete(repository_links).filter_by(project_id=project_id))
    connection.execute(insert(repository_links).values(asdict(link)))
    note_change(connection, project_id)
    if not earlier or earlier.identity != link.identity:
        after_relinking(connection, project_id, link.identity, link.updated_at)
    return link


def _code_of(link: Link) -> tuple[str, str, str]:
    return link.identity, link.production_branch, link.root_directory


def disconnect_repository(instance: Instance, project_id: str, by: Caller | None = None) -> None:
    """Its credential and darner's copy go too."""
    with instance.database.write() as connection:
        lock_project(connection, project_id)
        if link := link_of(connection, project_id):
            if by:
                action, now = "repository.disconnect", instance.now()
                audit(connection, by, action, now, project_id=project_id, target=link.full_name)
            connection.execute(delete(repository_links).filter_by(project_id=project_id))
            note_change(connection, project_id)
            after_relinking(connection, project_id, None, instance.now())
            sync_resources(connection, project_id, [], instance.now())
    prune_mirrors(instance, project_id)
