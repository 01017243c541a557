"""Whether a version meets a repository's wish, as pip, Poetry, npm or a version file writes it."""

import re
from collections.abc import Callable, Iterable
from typing import TypeVar

Version = tuple[int, ...]
T = TypeVar("T")

_NUMBER = r"\d{1,9}(?:\.\d{1,9})*"
_CLAUSE = re.compile(rf"(?:(~=|[<>!=]=|[<>=^~]) ?)?v?({_NUMBER})")


def parse_version(text: str) -> Version:
    """The first dotted number in the text."""
    found = re.search(_NUMBER, text)
    return tuple(map(int, found[0].split("."))) if found else ()


def meets(version: Version, wish: str) -> bool:
    """A wish with no number in it, such as `lts/*`, is met by any version."""
    choices = re.sub(r"(^|\|\| ?)([\w.]+) - ", r"\1>=\2 <=", " ".join(wish.split())).split("||")
    return any(
        all(_holds(version, sign, parse_version(bound)) for sign, bound in _CLAUSE.findall(choice))
        for choice in choices
    )


def _holds(version: Version, sign: str, bound: Version) -> bool:
    cut = (*version, *[0] * len(bound))[: len(bound)]
    fixed = {"^": 1, "~": 2, "~=": len(bound) - 1}.get(sign, len(bound))
    compatible = cut >= bound and cut[:fixed] == bound[:fixed]
    ordered = {">=": cut >= bound, ">": cut > bound, "<=": cut <= bound, "<": cut < bound}
    return cut != bound if sign == "!=" else ordered.get(sign, compatible)


def best_for(
    wish: str | None, offers: Callable[[], Iterable[T]], version_of: Callable[[T], Version]
) -> T | None:
    """The first offer to meet the wish, else the first of a pin's series, else the very first."""
    wishes = [wish or ""]
    if wish and re.fullmatch(rf"v?{_NUMBER}", wish):
        pin = wish.split(".")
        wishes += [".".join(pin[:length]) for length in range(len(pin) - 1, 0, -1)]
    found = (one for each in (*wishes, "") for one in offers() if meets(version_of(one), each))
    return next(found, None)
