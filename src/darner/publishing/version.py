"""One version of a fix on its way to the forge: the steps that opening and revising share."""

from collections.abc import Iterable
from dataclasses import replace

from darner.git.commits import Commit, write_commit, write_tree
from darner.policy.merging.provenance import provenance_holds
from darner.policy.patches.verdict import judge_patch
from darner.policy.workflows.facts import Stage
from darner.publishing.ci import SKIP_CI
from darner.publishing.destination import Destination
from darner.publishing.handover import Handover, Terms
from darner.publishing.holds import against_ci, draft_reason, run_holds
from darner.publishing.outcomes import DraftReason, Skipped, UngatedJob
from darner.publishing.refusals import Refused
from darner.publishing.snapshot import Snapshot
from darner.publishing.texts import Texts
from darner.records.holds import Hold, HoldCode, hold
from darner.records.skips import SkipCode

_REVIEW_LIMIT = "The review was not posted, since the project has reached its limit for the hour."


class Version:
    """Making one checks the patch against the rules, and the repository, as they are now."""

    def __init__(self, to: Destination, now: Snapshot, handover: Handover, terms: Terms) -> None:
        self._to, self._now, self._handover, self._terms = to, now, handover, terms
        tree, patch = now.tree(handover.base), handover.fix.patch
        if handover.verdict.proof.tree not in ("", tree.id):
            raise Refused(Skipped.of(SkipCode.BASE_MOVED, "The proof ran on other code."))
        rules = replace(terms.rules, public=not now.facts.private)
        judged = judge_patch(patch, tree, rules, to.redactor, event_text=handover.subject.text)
        if judged.skipped:
            raise Refused(Skipped.of(judged.skipped))
        if judged.violations:
            skipped = Skipped.of(SkipCode.PATCH_REJECTED)
            raise Refused(replace(skipped, violations=judged.violations))
        fix = replace(handover.fix, holds=tuple(dict.fromkeys(handover.fix.holds + judged.holds)))
        self.texts = Texts(replace(handover, fix=fix), terms, tree, now.facts.private, to.redactor)
        self.holds = [*fix.holds, *filter(None, [self.texts.title.hold]), *run_holds(handover)]
        if terms.may_merge and handover.provenance:
            self.holds += provenance_holds(handover.provenance)
        self._tree = write_tree(now.repository, handover.base, patch)

    def commit(self, *parents: str, skips_ci: bool = True) -> str:
        given, message = self._handover, self.texts.commit_message + (SKIP_CI if skips_ci else "")
        commit = Commit(self._tree, parents, message, given.author, int(given.time))
        return write_commit(self._now.repository, commit)

    def standing(self, commit: str) -> tuple[DraftReason | None, list[Hold]]:
        """Why this version would open as a draft, and what holds it."""
        outside = self._now.outside_ci(commit)
        reason = draft_reason(self._handover, self._terms, has_outside_ci=outside is not None)
        # Where a repository has no drafts, the hold does a draft's work.
        draft = hold(HoldCode.DRAFT) if reason else None
        return reason, [*self.holds, *filter(None, [outside, draft])]

    def description(
        self,
        branch: str,
        commit: str,
        holds: Iterable[Hold | None],
        ungated: tuple[UngatedJob, ...] = (),
    ) -> str:
        now, base = self._now, self._handover.base
        at_ci = now.gate(Stage.CI, {"base": base, "fix": commit})
        return self.texts.description(
            branch,
            ci_holds=against_ci([*holds, at_ci.hold, now.rules_hold]),
            ungated=ungated,
            behind=base != now.tip and not now.repository.holds(base, now.tip),
        )

    @property
    def notes(self) -> tuple[str, ...]:
        return () if self._terms.posts_review else (_REVIEW_LIMIT,)

    def post_review(self, number: int, commit: str) -> None:
        if self._terms.posts_review and not self._handover.reverts:
            texts = self.texts
            self._to.forge.ensure_review(number, commit, texts.review, texts.line_comments)
