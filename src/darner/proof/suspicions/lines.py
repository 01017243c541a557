"""Where a change lies in the new file."""

from darner.records.patch import Change


def touched_lines(change: Change) -> set[int]:
    """Lines that are not blank and were added, and the one above each run that was only removed."""
    added = {line for line, text in change.added_lines if text.strip()}
    cuts = (hunk for hunk in change.hunks if not hunk.added)
    # A cut that starts at the margin is no part of the block above it.
    return added | {hunk.new.start for hunk in cuts if hunk.removed[0][:1] in b" \t"}
