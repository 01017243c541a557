"""A team's limits on a patch."""

from dataclasses import dataclass

from darner.policy.files.globs import check_globs
from darner.records.holds import DEFAULT_MAX_FILES, DEFAULT_MAX_LINES


@dataclass(frozen=True)
class PatchRules:
    """With no `allowed_paths`, every path is allowed. An internal repository is `public` too."""

    max_files: int = DEFAULT_MAX_FILES
    max_lines: int = DEFAULT_MAX_LINES
    allowed_paths: tuple[str, ...] = ()
    denied_paths: tuple[str, ...] = ()
    allow_lock_files: bool = False
    human_review_paths: tuple[str, ...] = ()
    public: bool = False

    def __post_init__(self) -> None:
        for globs in (self.allowed_paths, self.denied_paths, self.human_review_paths):
            check_globs(globs)
