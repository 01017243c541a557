"""darner's copy of each project's repository."""

import hashlib
import shutil
from pathlib import Path

from darner.git.mirror import Mirror
from darner.git.repository import Repository
from darner.git.transport import Remote
from darner.projects.forge.accounts import forge_of
from darner.projects.forge.linking import check_link
from darner.projects.instance import Instance
from darner.projects.links import Link, link_of
from darner.projects.locations import remote_of


def mirror_of(instance: Instance, link: Link) -> Mirror:
    """Each project has its own, so none reads what only another's credential opens."""
    name = hashlib.sha256(link.identity.encode()).hexdigest()[:16]
    return Mirror(_mirrors(instance, link.project_id) / name)


def remote_for(instance: Instance, link: Link) -> Remote:
    if forge := forge_of(instance, link):
        check_link(instance, forge, link)
        return forge.remote()
    return remote_of(link.url, link.sealed_login and instance.vault.open(link.sealed_login))


def fetch_repository(instance: Instance, link: Link) -> Repository:
    """Raises Problem when it can't be read. The copy has no HEAD: use `tip`."""
    return mirror_of(instance, link).fetch(remote_for(instance, link))


def mirrored(instance: Instance, link: Link) -> Repository | None:
    """As last fetched."""
    folder = mirror_of(instance, link).folder
    return Repository(folder) if (folder / "objects").is_dir() else None


def prune_mirrors(instance: Instance, project_id: str) -> None:
    """Deletes the copies of repositories that the project does not link."""
    with instance.database.read() as connection:
        link = link_of(connection, project_id)
    folder = _mirrors(instance, project_id)
    stale = set(folder.glob("*")) - {mirror_of(instance, link).folder} if link else {folder}
    for copy in stale:
        shutil.rmtree(copy, ignore_errors=True)


def _mirrors(instance: Instance, project_id: str) -> Path:
    return instance.configuration.cache / "mirrors" / project_id
