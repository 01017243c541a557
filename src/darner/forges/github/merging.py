"""Merges on GitHub, at once or through its queue."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from darner.forges.github import graph, pulls, queue, rules, shapes
from darner.forges.github.api import Api, TooMany
from darner.forges.interface import NotFound, Rejected
from darner.forges.listed_commits import ListedCommit
from darner.forges.records import MergeAnswer
from darner.forges.repeatable import ensure
from darner.records.base_branch import BaseBranch, Landing
from darner.records.pulls import Mergeability, Merger, QueuePlace, Standing

_QUEUE_LOGIN = "github-merge-queue[bot]"
# One page of commits, and the most labels that a pull request shows.
_FULL = 100
_STATES = {
    "clean": Mergeability.CLEAN,
    "has_hooks": Mergeability.CLEAN,
    "dirty": Mergeability.CONFLICT,
    "behind": Mergeability.BEHIND,
    "blocked": Mergeability.BLOCKED,
    "unstable": Mergeability.UNSTABLE,
}


@dataclass(frozen=True)
class GitHubMerging:
    api: Api
    own_login: Callable[[], str]

    def base_branch(self, name: str) -> BaseBranch:
        return rules.base_branch(self.api, name)

    def standing(self, number: int, *, with_queue: bool = False) -> Standing | None:
        """The pull request comes last, so that one which left the queue by merging shows merged."""
        path, reviews = f"/pulls/{number}", None
        try:
            commits = next(self.api.pages(f"{path}/commits", _FULL)).read(list[ListedCommit])
            with suppress(TooMany):
                reviews = pulls.reviews_of(self.api, number)
            place = self._place(number) if with_queue else QueuePlace.OUT
            pull = self.api.get(path, shapes.Pull)
        except NotFound:
            return None
        partial = {
            "commits": len(commits) >= _FULL,
            "labels": len(pull.labels) >= _FULL,
            "reviews": reviews is None,
        }
        mergers = {self.own_login(): Merger.DARNER, _QUEUE_LOGIN: Merger.QUEUE}
        merger = mergers.get(shapes.person(pull.merged_by).login, Merger.OTHER)
        return Standing(
            pulls.with_reviews(pull, reviews or []),
            tuple(commit.record() for commit in commits),
            _STATES.get(pull.mergeable_state, Mergeability.UNKNOWN),
            place,
            merger if pull.merged_at else None,
            tuple(filter(partial.get, partial)),
        )

    def merge(self, number: int, landing: Landing) -> MergeAnswer:
        pinned = {"sha": landing.commit, "merge_method": landing.method}
        words = {"commit_title": landing.title, "commit_message": landing.body}
        try:
            self.api.write("PUT", f"/pulls/{number}/merge", object, **pinned, **words)
        except Rejected:
            pull = self.api.get(f"/pulls/{number}", shapes.Pull)
            if pull.head.sha != landing.commit:
                return MergeAnswer.HEAD_MOVED
            return MergeAnswer.ACCEPTED if pull.merged_at else MergeAnswer.REFUSED
        return MergeAnswer.ACCEPTED

    def enqueue(self, number: int, commit: str) -> MergeAnswer:
        entry = queue.entry_of(self.api, number)
        if entry.merge_queue_entry is None:
            with suppress(Rejected):
                graph.mutate(self.api, queue.ENQUEUE, id=entry.id, head=commit)
                return MergeAnswer.ACCEPTED
            entry = queue.entry_of(self.api, number)
        if entry.head_ref_oid != commit:
            return MergeAnswer.HEAD_MOVED
        is_own = entry.place(self.own_login()) is QueuePlace.DARNERS
        return MergeAnswer.ACCEPTED if is_own else MergeAnswer.REFUSED

    def dequeue(self, number: int) -> None:
        ensure(
            lambda: self._place(number) is not QueuePlace.DARNERS,
            lambda: graph.mutate(self.api, queue.DEQUEUE, id=queue.entry_of(self.api, number).id),
        )

    def _place(self, number: int) -> QueuePlace:
        return queue.entry_of(self.api, number).place(self.own_login())
