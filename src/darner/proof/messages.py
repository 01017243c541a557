"""Whether two messages differ only in data that a test put in place of production's."""

import re
from difflib import SequenceMatcher

from darner.errors.messages import VALUE, normalise_message

_LITERAL = re.compile(r"""(["'`])((?>(?:(?!\1)[^\\\n]){1,200}))\1""")
_TOKEN = re.compile(rf"{VALUE}|\w+")


def same_but_for_data(seen: str, wanted: str, *, test: str, source: str) -> bool:
    """`Unknown coupon winter` stands for `Unknown coupon summer` when the test spells out "winter".

    A word in the `source` that raised is the program's own, in either message, and never data.
    """
    own = set(_TOKEN.findall(source))
    literals = {found[2] for found in _LITERAL.finditer(test) if found[2] in seen}
    for literal in sorted(literals, key=lambda text: (-len(text), text)):
        if not own.issuperset(_TOKEN.findall(literal)):
            seen = re.sub(rf"(?<!\w){re.escape(literal)}(?!\w)", "0", seen)
    ours, theirs = (_TOKEN.findall(normalise_message(message)) for message in (seen, wanted))
    return all(
        kind == "equal" or (ours[i:j] == [VALUE] and own.isdisjoint(theirs[k:m]))
        for kind, i, j, k, m in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    )
