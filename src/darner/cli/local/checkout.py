"""Opens a checkout for work: its commit, its resources and a sandbox to run them in."""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

from darner.cli.folders import cache_folder
from darner.cli.local.resources import file_settings, flag_settings
from darner.cli.option_groups import Commands, Isolation
from darner.cli.secrets import own_redactor
from darner.errors.mapping import map_error
from darner.git.history import identity, latest_tag
from darner.git.repository import Repository
from darner.policy.files.committed_secrets import learn_committed_secrets
from darner.proof.baselines import BaselineCache
from darner.proof.commands.choice import choose_resource, choose_resources
from darner.proof.workshop import Workshop
from darner.records.event import Event, MappedError
from darner.records.excerpts import one_line, some_of
from darner.records.problem import Problem
from darner.records.resource import Resource
from darner.sandbox.choice import open_sandbox
from darner.sandbox.interface import Limits
from darner.sandbox.network import Network

_HOST = re.compile(r"(?:(?:\*\.)?[\w.-]+|\[[0-9a-fA-F:]+\])(?::\d+)?")


class Checkout:
    """Everything is read from the commit at HEAD, never from the working tree."""

    def __init__(self, folder: Path, commands: Commands) -> None:
        self.repository = Repository.containing(folder)
        self.head = self.repository.head()
        self.tree = self.repository.tree(self.head)
        settings = file_settings(self.repository.folder, self.tree), flag_settings(commands)
        self.resources = partial(choose_resources, self.tree, *settings)
        self.resource_of: Callable[[str], Resource] = cache(
            lambda path: choose_resource(self.tree, path, *settings)
        )

    def output_hider(self) -> Callable[[str], str]:
        """Hides secrets in what this repository's commands print. It gets ready as they run."""
        redactor = own_redactor()
        ready = ThreadPoolExecutor(1).submit(learn_committed_secrets, self.tree, redactor)

        def hide(text: str) -> str:
            ready.result()
            return redactor.text(text)

        return hide

    def locate(self, event: Event) -> MappedError:
        if error := map_error(event, self.tree):
            return error
        # Only each file's name, since a URL can hold a password or a token.
        files = (frame.file for link in reversed(event.chain) for frame in reversed(link.frames))
        names = (re.split(r"[/\\@]", re.split("[?#]", file)[0])[-1] for file in files)
        named = some_of([one_line(name, 80) for name in dict.fromkeys(names) if name], 3)
        raise Problem(
            f"No frame of the error is in {self.repository.folder}"
            + (f"; it names {named}." if named else ", since it has no stack trace."),
            "Name the checkout that was deployed with --repo, or give --source-maps for a bundle.",
        )

    def workshop(self, isolation: Isolation, resources: Sequence[Resource]) -> Workshop:
        folder, hosts = cache_folder(), tuple(isolation.allow_host or ())
        if odd := [host for host in hosts if not _HOST.fullmatch(host)]:
            raise Problem(f"{odd[0]!r} is not a host.", "Give name, name:port or *.domain.")
        sandbox = open_sandbox(
            folder,
            backend=isolation.sandbox,
            network=Network(enabled=not isolation.no_network, hosts=hosts),
            needs_image=any(resource.image for resource in resources),
        )
        return Workshop(
            sandbox,
            self.tree,
            self.resource_of,
            BaselineCache(folder / "baselines"),
            Limits(seconds=isolation.command_seconds, memory_mb=isolation.memory_mb),
            tag=latest_tag(self.repository, self.head),
            scope=identity(self.repository, self.head),
        )
