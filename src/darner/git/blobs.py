"""Reads files' contents by their ids. The steps of a run ask for the same few, which are kept."""

from collections.abc import Sequence
from pathlib import Path

from darner.git.program import batch_contents, git

_MOST_KEPT = 500
_LARGEST_KEPT = 64 * 1024
# Who asks for more goes through a whole tree, and will not come back.
_FEW = 100

# An id is a hash of the content, so it means the same in every repository.
_kept: dict[bytes, bytes] = {}


def read_blobs(folder: Path, ids: Sequence[bytes]) -> list[bytes]:
    found = {one: content for one in ids if (content := _kept.get(one)) is not None}
    if lacking := [one for one in dict.fromkeys(ids) if one not in found]:
        printed = git(folder, "cat-file", "--batch", "--buffer", stdin=b"\n".join(lacking))
        found.update(zip(lacking, batch_contents(printed), strict=True))
    if lacking and len(ids) <= _FEW:
        if len(_kept) + len(lacking) > _MOST_KEPT:
            _kept.clear()
        _kept.update({one: found[one] for one in lacking if len(found[one]) <= _LARGEST_KEPT})
    return [found[one] for one in ids]


def blob_size(folder: Path, blob: bytes) -> int:
    """It reads no content."""
    content = _kept.get(blob)
    return int(git(folder, "cat-file", "-s", blob.decode())) if content is None else len(content)
