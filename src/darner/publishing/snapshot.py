"""The repository that fixes go to, as it stands at one moment."""

import glob
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

from darner.forges.interface import (
    PermissionMissing,
    Rejected,
)
from darner.policy.merging.holds import rules_against_ci
from darner.policy.workflows.facts import Facts, Stage, unsafe_labelers
from darner.publishing.destination import Destination
from darner.publishing.gate import Gate, judge_workflows, outside_hold
from darner.publishing.handover import Terms
from darner.publishing.outcomes import ReadAt, Skipped
from darner.publishing.refusals import Refused
from darner.records.checks import Checks
from darner.records.holds import Hold
from darner.records.pulls import PullRequest
from darner.records.skips import SkipCode
from darner.records.tree import Tree


class Snapshot:
    """Fetches when it is made. The rest is asked of the forge once, and only when needed."""

    def __init__(
        self,
        to: Destination,
        terms: Terms,
        production_branch: str | None,
        onto: PullRequest | None = None,
    ) -> None:
        """With None, the default branch is the production branch.

        `onto` is the pull request whose branch takes the fix, in place of one of darner's.
        """
        self._forge, self._trust, self._onto = to.forge, terms.trust, onto
        self.facts = to.forge.repository()
        if terms.repository_id not in (None, self.facts.id):
            raise Refused(Skipped.of(SkipCode.REPOSITORY_CHANGED))
        self.repository = to.fetch()
        self.branch = production_branch or self.facts.default_branch
        self.tip = self._tip_of(self.branch)
        self._branches = {self.branch: self.tip}
        if self.facts.default_branch != self.branch:
            self._branches[self.facts.default_branch] = self._tip_of(self.facts.default_branch)
        self._trees: dict[str, Tree] = {}

    def tree(self, commit: str) -> Tree:
        if commit not in self._trees:
            self._trees[commit] = self.repository.tree(commit)
        return self._trees[commit]

    def require_base(self, commit: str) -> None:
        """On any other base, the pull request would carry more than the fix."""
        if commit != self.tip and not self.repository.holds(self.tip, commit):
            detail = f"The forge's branch {self.branch} does not hold {commit[:12]}."
            raise Refused(Skipped.of(SkipCode.BASE_MOVED, detail))

    def gate(self, stage: Stage, commits: Mapping[str, str]) -> Gate:
        """On the production and default branches, and on these commits, each under its name."""
        places = [ReadAt(*pair) for pair in (*self._branches.items(), *commits.items())]
        trees = {place: self.tree(place.commit_sha) for place in places}
        return judge_workflows(trees, stage, self._gate_facts, self._trust)

    def outside_ci(self, commit: str) -> Hold | None:
        try:
            checks = self._forge.checks(self.tip)
        except (PermissionMissing, Rejected):
            checks = Checks((), whole=False)
        return outside_hold([self.tree(self.tip), self.tree(commit)], checks, self._trust)

    @cached_property
    def rules_hold(self) -> Hold | None:
        """The branch's rules, where they keep darner from starting CI."""
        return rules_against_ci(self._forge.merging.base_branch(self.branch))

    @cached_property
    def _gate_facts(self) -> Facts:
        facts = Facts(
            self.branch,
            tuple(self._branches)[1:],
            labelers_without_write=unsafe_labelers(self._forge.collaborator_roles()),
            forge=self.facts.kind,
        )
        if not (pull := self._onto):
            return facts
        # A label that it already has was given to other code, and so gates nothing.
        given = (glob.escape(label.lower()) for label in pull.labels)
        # A prefix stands for the names that are longer than it.
        prefix = pull.head_branch[:-1]
        return replace(facts, fix_prefixes=(prefix,), own_labels=(*facts.own_labels, *given))

    def _tip_of(self, branch: str) -> str:
        if tip := self.repository.tip(branch):
            return tip
        raise Refused(Skipped.of(SkipCode.BASE_MOVED, f"The repository has no branch {branch}."))
