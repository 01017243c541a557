"""Lists the other places that name something, which spares the model a search."""

import re
from collections.abc import Iterable

from darner.fixing.lookups import hit_lines, holding, listed_hits
from darner.fixing.outline import enclosing
from darner.fixing.shelf import MAX_LINE_CHARACTERS, Selection, Shelf
from darner.policy.files.kinds import is_documentation
from darner.policy.files.tests import is_test
from darner.records.event import MappedError

MAX_MENTIONS = 8
_QUOTED_NAME = re.compile(r"""['"]([A-Za-z_]\w{3,40})['"]\)?$""")


def mentions(code: Selection, names: Iterable[str | None]) -> str:
    """Only for names with few places: a list that is cut short would mislead."""
    shelf, wanted = code.shelf, [name for name in dict.fromkeys(names) if name][:3]
    paths = holding(shelf, wanted, limit=3 * MAX_MENTIONS + 1)
    if len(paths) > 3 * MAX_MENTIONS:
        return ""
    sources = [p for p in paths if not (is_documentation(p) or is_test(p, shelf.tree))]
    lists = []
    for name in wanted:
        found = hit_lines(shelf, sources, re.compile(rf"(?<![\w$]){re.escape(name)}\b").search)
        hits = [hit for hit in found if hit.number not in code.chosen.get(hit.path, ())]
        hits = [hit for hit in hits if len(hit.line) <= MAX_LINE_CHARACTERS]  # Not in a bundle.
        if len(hits) <= MAX_MENTIONS:
            rest = f"\n{listed_hits(hits)}" if hits else " none."
            lists.append(f"Other uses of `{name}`, tests aside:{rest}")
    return "\n".join(lists)


def function_at(shelf: Shelf, path: str, line: int) -> str | None:
    around = enclosing(shelf.outline(path), line) if shelf.can_read(path) else []
    return next((each.name for each in around if not each.is_class and len(each.name) > 3), None)


def missing_name(error: MappedError) -> str | None:
    """The key or attribute in the message; where it was read from nothing, the name of that."""
    message, code = error.raised.message[:300], (error.culprit.frame.code or "")[:300]
    named = _QUOTED_NAME.search(message)
    if named and re.search("NoneType|undefined|null", message):
        named = re.search(rf"(\w{{4,}})[\"'\])]*\.{named[1]}\b", code)
    return named[1] if named and named[1] in (code or named[1]) else None
