"""Trees, diffs and commits, through the git program."""
