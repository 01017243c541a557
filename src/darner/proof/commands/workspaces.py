"""The lists of member folders that uv, npm, pnpm and Yarn keep at a workspace's top."""

from collections.abc import Sequence

from wcmatch import glob


def is_member(path: str, globs: Sequence[str]) -> bool:
    """A glob that starts with `!` leaves folders out."""
    patterns = [pattern.replace("./", "", 1).rstrip("/") for pattern in globs]
    return glob.globmatch(path, patterns, flags=glob.GLOBSTAR | glob.NEGATE | glob.FORCEUNIX)
