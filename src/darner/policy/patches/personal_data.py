"""Email addresses that a patch would publish."""

import re
from collections.abc import Sequence

from darner.records.patch import Change
from darner.records.tree import Tree, decode

EMAIL = re.compile(
    r"(?<![\w.%+-])[\w.%+-]{1,64}+@(?:[^\W_][\w-]{0,62}+\.){1,8}[^\W\d_]{2,24}+(?![\w-])"
)
# An image for dense screens (logo@2x.png), and git's own login.
_LOOKALIKE = re.compile(r"@\d(?:\.\d)?x\.\w+$|^git@")
_ESCAPE = re.compile(r"\\[nrt]")


def new_emails(changes: Sequence[Change], tree: Tree) -> list[tuple[str, int]]:
    """The path and line of each added address that the repository lacks."""
    added = [
        (address, change.path, number)
        for change in changes
        for number, line in change.added_lines
        for address in _addresses(line)
    ]
    known = _known({address for address, _, _ in added}, tree)
    return list(dict.fromkeys((path, n) for found, path, n in added if found.lower() not in known))


def _addresses(text: str) -> list[str]:
    found = EMAIL.findall(_ESCAPE.sub(" ", text)) if "@" in text else []
    return [address for address in found if not _LOOKALIKE.search(address)]


def _known(addresses: set[str], tree: Tree) -> set[str]:
    """The repository's addresses at the same domains, in lowercase."""
    domains = {address[address.index("@") :] for address in addresses}
    paths = tree.containing(sorted(domains | set(map(str.lower, domains)))) if domains else []
    texts = (decode(content) for _, content in tree.read_many(paths))
    return {address.lower() for text in texts for address in _addresses(text)}
