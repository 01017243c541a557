"""What a branch changes, as a forge shows it on a pull request."""

from darner.git.commits import merge_bases
from darner.git.diffs import paths_between
from darner.git.repository import Repository
from darner.scanning.scanner import Difference


def since_merge_base(repository: Repository, base: str, head: str) -> tuple[str, Difference] | None:
    """The merge base and the changes since. None when the two commits share no history."""
    if not (shared := merge_bases(repository, base, head)):
        return None
    trees = repository.tree(shared[0]), repository.tree(head)
    return shared[0], Difference(*trees, paths_between(repository, shared[0], head))
