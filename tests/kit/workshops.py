"""Workshops on the real sandbox."""

import asyncio
from functools import cache

from darner.proof.baselines import BaselineCache
from darner.proof.prover import prove
from darner.proof.workshop import Workshop
from darner.records.patch import Patch
from darner.records.tree import MemoryTree
from darner.sandbox.choice import open_sandbox
from darner.sandbox.interface import Limits
from tests.conftest import CACHE
from tests.kit.till import production_error


@cache
def _sandbox():
    return open_sandbox(CACHE, backend="bubblewrap")


def workshop_for(tree, resource, folder, seconds=120):
    """`resource` is one for the whole tree, or a function from a path to one."""
    resource_of = resource if callable(resource) else lambda _: resource
    return Workshop(_sandbox(), tree, resource_of, BaselineCache(folder), Limits(seconds=seconds))


def proving(files, changes, resource, folder, *, error=None, script=None, seconds=120):
    tree = MemoryTree(files)
    workshop = workshop_for(tree, resource, folder, seconds)
    located = production_error(tree, error) if error else None

    async def judge():
        try:
            return await prove(workshop, Patch.over(tree, changes), str, located, script)
        finally:
            await workshop.close()

    return asyncio.run(judge())
