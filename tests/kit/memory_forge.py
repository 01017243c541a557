"""One pull request on a forge, its mirror and its git, all in memory.

The forge enforces none of its rules but the pin on the head, so only darner stops a wrong merge.
"""

import hashlib
from dataclasses import replace

from darner.forges.interface import Unavailable
from darner.forges.records import MergeAnswer, RepositoryFacts
from darner.git.commits import Author, Commit
from darner.git.mirror import BranchMoved, PushRefused
from darner.policy.workflows.facts import ForgeKind
from darner.records.checks import Checks
from darner.records.pulls import Mergeability, Merger, PullCommit, PullState, QueuePlace, Standing
from darner.records.tree import MemoryTree
from tests.kit.merges import MESSAGE, check, mergeable

DARNER, PERSON = Author(), Author("person", "person@localhost")
FIXED_TREE = "fixed"
_TREE = MemoryTree({"till/cart.py": ""})


class Killed(BaseException):
    pass


class MemoryGit:
    """A repository, with the functions of `git.commits` as methods. No commit has two parents."""

    def __init__(self):
        self.commits, self.branches = {}, {}

    def write_commit(self, commit):
        name = hashlib.sha256(repr(commit).encode()).hexdigest()
        self.commits[name] = commit
        return name

    def read_commit(self, name):
        return self.commits[name]

    def line(self, name):
        """Newest first."""
        return [name, *(older for one in self.commits[name].parents for older in self.line(one))]

    def commits_since(self, base, tip):
        landed = set(self.line(base))
        return [name for name in self.line(tip) if name not in landed]

    def merge_bases(self, one, other):
        shared = set(self.line(other))
        return [name for name in self.line(one) if name in shared][:1]

    def holds(self, commit, ancestor):
        return ancestor in self.line(commit)

    def find_commit(self, name):
        return name if name in self.commits else None

    def tip(self, branch):
        return self.branches.get(branch)

    def tree(self, commit):
        return _TREE


class MemoryForge:
    """`watch(write, *details)` hears of each write just before it takes effect."""

    def __init__(self, watch):
        clean, self.git, self.watch, self.merging = mergeable().forge, MemoryGit(), watch, self
        self._pull, self.rules = clean.standing.pull, clean.base
        self.git.branches["main"] = self.commit(None)
        message = f"{MESSAGE}Darner-CI: [skip ci]\n"
        self.move_head(self.git.write_commit(Commit(FIXED_TREE, (self.tip,), message, DARNER, 0)))
        # By commit, then by the job that reported it.
        self.results, self.comments = {}, {}
        self.place, self.merged_by, self.allows_force = QueuePlace.OUT, None, True
        self.fault = None

    @property
    def tip(self):
        return self.git.tip("main")

    @property
    def head(self):
        return self.git.tip(self._pull.head_branch)

    @property
    def pull(self):
        return replace(self._pull, head_commit=self.head)

    @property
    def is_open(self):
        return self._pull.state is PullState.OPEN

    @property
    def is_queued(self):
        return self.place in (QueuePlace.DARNERS, QueuePlace.OTHERS)

    @property
    def listed(self):
        return {
            name: self.git.commits[name] for name in self.git.commits_since(self.tip, self.head)
        }

    def commit(self, parent, tree="other"):
        parents = (parent,) if parent else ()
        return self.git.write_commit(Commit(tree, parents, "Work\n", PERSON, len(self.git.commits)))

    def move_head(self, commit):
        self.git.branches[self._pull.head_branch] = commit

    def edit(self, **changes):
        self._pull = replace(self._pull, **changes)

    def report(self, job, result, commit=None):
        self.results.setdefault(commit or self.head, {})[job] = result

    def eject(self):
        if self.is_queued:
            self.place = QueuePlace.REMOVED

    def land(self, by):
        self.edit(state=PullState.MERGED)
        self.place, self.merged_by = QueuePlace.OUT, by

    # What darner calls.

    def remote(self):
        return None

    def own_login(self):
        return "darner"

    def collaborator_roles(self):
        return {}

    def repository(self):
        return self._read(RepositoryFacts(ForgeKind.GITHUB, "1", None, "a/b", "", "main", True))

    def is_private(self):
        return self._read(True)

    def pull_request(self, number):
        return self._read(self.pull)

    def checks(self, commit):
        return self._read(Checks(tuple(self.results.get(commit, {}).values())))

    def base_branch(self, name):
        return self._read(replace(self.rules, tip=self.tip))

    def standing(self, number, *, with_queue=False):
        commits = (PullCommit(n, c.parents, c.message) for n, c in reversed(self.listed.items()))
        place = self.place if with_queue else QueuePlace.OUT
        return self._read(
            Standing(self.pull, tuple(commits), Mergeability.CLEAN, place, self.merged_by)
        )

    def fetch(self, remote):
        return self._read(self.git)

    def push(self, remote, commit, branch, expected):
        if not self.allows_force and not self.git.holds(commit, expected):
            raise PushRefused("No force pushes.", "")
        self._before("push", commit, expected)
        if self.git.tip(branch) != expected:
            raise BranchMoved("It moved.", "")
        self.git.branches[branch] = commit
        self.report("test", check("pending"))
        self._after()

    def merge(self, number, landing):
        self._before("merge", landing)
        if (answer := self._answer(landing.commit)) is MergeAnswer.ACCEPTED:
            self.land(Merger.DARNER)
        return self._after(answer)

    def enqueue(self, number, commit):
        self._before("enqueue", commit)
        answer = self._answer(commit)
        if self.rules.queue is None or self.place is QueuePlace.OTHERS:
            answer = MergeAnswer.REFUSED
        if answer is MergeAnswer.ACCEPTED:
            self.place = QueuePlace.DARNERS
        return self._after(answer)

    def dequeue(self, number):
        self._before("dequeue")
        if self.place is QueuePlace.DARNERS:
            self.place = QueuePlace.OUT
        self._after()

    def ensure_comment(self, number, topic, text):
        self._before("comment", topic)
        self.comments[topic] = text
        self._after()

    def _answer(self, commit):
        if commit != self.head:
            return MergeAnswer.HEAD_MOVED
        return MergeAnswer.ACCEPTED if self.is_open else MergeAnswer.REFUSED

    def _read(self, answer):
        self._fail(Unavailable("Down.", ""), "down", "reads fail")
        return answer

    def _before(self, *write):
        self._fail(Unavailable("Down.", ""), "down", "writes fail")
        self._fail(Killed(), "killed before a write")
        self.watch(*write)

    def _after(self, answer=None):
        self._fail(Unavailable("No answer.", ""), "answers are lost")
        self._fail(Killed(), "killed after a write")
        return answer

    def _fail(self, error, *faults):
        if self.fault in faults:
            raise error
