"""A proof is pinned to a tree. When the production branch moves, the fix is proved there again."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from darner.errors.mapping import map_error
from darner.git.merging import Conflict, lay_over
from darner.git.repository import Repository
from darner.proof.build_prover import prove_build
from darner.proof.parts import split
from darner.proof.prover import prove
from darner.proof.workshop import Workshop
from darner.records.event import MappedError
from darner.records.patch import Patch
from darner.records.proof import ProofReason, Script, SuspicionCode, Verdict

_NO_LONGER_FAILS = (ProofReason.PASSES_BEFORE, ProofReason.BUILD_PASSES)


@dataclass(frozen=True)
class Carried:
    """The fix as a patch to the new head, and its verdict there, which may refute it."""

    patch: Patch
    verdict: Verdict


@dataclass(frozen=True)
class AlreadyFixed:
    """The new head has the fix's changes, or the regression test no longer fails on it."""


async def prove_on_head(
    repository: Repository,
    workshop: Workshop,
    head: str,
    patch: Patch,
    verdict: Verdict,
    hide: Callable[[str], str],
    error: MappedError | None = None,
    script: Script | None = None,
) -> Carried | AlreadyFixed | Conflict:
    """`workshop` is the one for the tree that `patch` was written for and `verdict` speaks of.

    The test also runs without the fix, since someone else may have fixed the bug meanwhile.
    """
    tree = await asyncio.to_thread(repository.tree, head)
    if tree.id == verdict.proof.tree:
        return Carried(patch, verdict)
    carried = await asyncio.to_thread(lay_over, patch, tree)
    if isinstance(carried, Conflict):
        return carried
    if not carried or (split(patch, workshop.tree).source and not split(carried, tree).source):
        return AlreadyFixed()
    error = await asyncio.to_thread(map_error, error.event, tree) if error else None
    unneeded = [s for s in verdict.proof.suspicions if s.code is SuspicionCode.UNNEEDED_HUNK]
    there = workshop.at(tree)
    try:
        # Only a proof that ran to its end has looked for unneeded hunks.
        known = None if verdict.proof.reason else unneeded
        if goal := verdict.proof.build:
            again = await prove_build(there, carried, hide, goal)
        else:
            adds = verdict.proof.adds_feature
            again = await prove(there, carried, hide, error, script, known, adds_feature=adds)
    finally:
        await there.close()
    if verdict.proof.proven and again.proof.reason in _NO_LONGER_FAILS:
        return AlreadyFixed()
    return Carried(carried, again)
