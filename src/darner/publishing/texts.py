"""Every word that darner puts on a forge about one fix."""

import hashlib
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

import msgspec

from darner.fixing.commits import branch_name, commit_message, fix_summary, public_commit_message
from darner.forges.records import Label, LineComment
from darner.policy.wording.titles import PublicIssue, Title, fix_title
from darner.proof.parts import split
from darner.publishing.handover import Handover, Terms
from darner.publishing.outcomes import UngatedJob
from darner.publishing.rendering import render
from darner.publishing.rivals import issue_marker
from darner.publishing.run_links import run_link
from darner.publishing.runtime_values import masker, strings_in
from darner.records.holds import Hold
from darner.records.review import ReviewVerdict
from darner.records.tree import Tree
from darner.redaction.redactor import Redactor

LABEL = Label("darner", description="Opened by darner")
_MAX_LINE_COMMENTS = 20


@dataclass(frozen=True)
class Texts:
    """`tree` is the base's. Unless the repository is `private`, nothing a model wrote is shown."""

    handover: Handover
    terms: Terms
    tree: Tree
    private: bool
    redactor: Redactor

    @cached_property
    def title(self) -> Title:
        subject = self.handover.subject
        number = subject.id if subject.forge_issue is None else str(subject.forge_issue)
        requested = self.handover.diagnosis.requested
        public = PublicIssue(subject.error_type, subject.resource, number, subject.kind, requested)
        return fix_title(
            self._summary,
            self.handover.fix.patch,
            self.tree,
            redactor=self.redactor,
            public=None if self.private or self.handover.reverts else public,
            may_merge=self.terms.may_merge,
        )

    @property
    def branch(self) -> str:
        # Ids that start with the time would share their first characters.
        run = hashlib.sha256(self.handover.run_id.encode()).hexdigest()
        return branch_name(self._summary if self.private else "fix", run)

    @property
    def commit_message(self) -> str:
        if revert := self.handover.reverts:
            return f"{self.title.text}\n\nThis reverts commit {revert.merge_commit}.\n\n"
        if not self.private:
            return public_commit_message(self.title.text, self.handover.result)
        return commit_message(self.title.text, self.handover.result, self.redactor, self._mask)

    @property
    def labels(self) -> list[Label]:
        category = Label(f"darner/{self.handover.diagnosis.category}", "c5def5")
        return [LABEL, category] if self.private else [LABEL]

    def description(
        self,
        branch: str,
        *,
        ci_holds: Sequence[Hold] = (),
        ungated: Sequence[UngatedJob] = (),
        behind: bool = False,
    ) -> str:
        """`ci_holds` keep darner from starting CI. `behind`: the base is not the branch's tip."""
        subject = self.handover.subject
        facts = {
            "ci_holds": ci_holds,
            "ungated": ungated,
            "behind": behind,
            "has_only_a_script": self._has_only_a_script,
            "title_hold": self.title.hold,
            "repeat": self._commands_to_repeat(branch),
            "first_seen": _moment(subject.first_seen),
            "last_seen": _moment(subject.last_seen),
        }
        name = "private" if self.private else "public"
        text = self._render("revert" if self.handover.reverts else name, **facts)
        return f"{issue_marker(subject)}\n{text}".strip()

    @property
    def review(self) -> str:
        return self._render("review" if self.private else "public_review")

    @property
    def line_comments(self) -> list[LineComment]:
        """A forge refuses a whole review for one line outside the diff."""
        review, patch = self.handover.review, self.handover.fix.patch
        if not self.private or review.verdict is ReviewVerdict.PASSED:
            return []
        added = {(change.path, line) for change in patch for line, _ in change.added_lines}
        return [
            LineComment(finding.file, finding.line, self._render("finding", finding=finding))
            for finding in review.open_findings[:_MAX_LINE_COMMENTS]
            if finding.file and finding.line and (finding.file, finding.line) in added
        ]

    @cached_property
    def _summary(self) -> str:
        if self.handover.reverts:
            return "Revert a fix that a new error was traced to"
        return self._mask(fix_summary(self.handover.result, self.redactor))

    @cached_property
    def _mask(self) -> Callable[[str], str]:
        given, fix = self.handover, self.handover.fix
        stated = (fix.choices, fix.not_fixed, fix.why_no_test)
        written = (given.diagnosis, given.verdict, given.review, *stated)
        texts = strings_in(msgspec.to_builtins(written))
        return masker(given.subject.runtime_values, texts, self.tree, fix.patch.paths)

    def _render(self, name: str, **facts: object) -> str:
        given = self.handover
        facts |= {
            "handover": given,
            "terms": self.terms,
            "subject": given.subject,
            "fix": given.fix,
            "diagnosis": given.diagnosis,
            "proof": given.verdict.proof,
            "checks": given.verdict.checks,
            "review": given.review,
            "private": self.private,
            "run": self._run,
            "run_link": self._run_link,
        }
        text = render(name, self.redactor, self._mask, facts)
        withheld = facts | {"is_description": name in ("private", "public", "revert")}
        return (
            text
            or render("withheld", self.redactor, str, withheld)
            or "darner withheld this text, since it matched a secret."
        )

    @property
    def _run_link(self) -> str | None:
        return run_link(self.terms.server_url, self.handover.run_id, private=self.private)

    @property
    def _run(self) -> str:
        command = f"show {self.handover.run_id}" if self.terms.hears_comments else "fix"
        return f"the output of `darner {command}`"

    @property
    def _has_only_a_script(self) -> bool:
        given = self.handover
        return given.proved_by_script and not split(given.fix.patch, self.tree).tests

    def _commands_to_repeat(self, branch: str) -> str:
        given = self.handover
        trial, source = given.verdict.proof.after, split(given.fix.patch, self.tree).source.paths
        if trial is None or given.proved_by_script or not source:
            return ""
        root = next((check.root for check in given.verdict.checks.commands), "")
        test = f"(cd {shlex.quote(root)} && {trial.command})" if root else trial.command
        return "\n".join(
            [
                f"git fetch && git switch {shlex.quote(branch)}",
                test,
                f"git restore --source={given.base[:12]} -- {shlex.join(source)}",
                test,
            ]
        )


def _moment(time: float | None) -> str:
    return f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M} UTC" if time else ""
