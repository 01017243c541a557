"""Keeps runtime values, such as a customer's name or an order number, out of a title."""

import re
from collections.abc import Sequence

from darner.policy.files.languages import language_of
from darner.policy.patches.personal_data import EMAIL
from darner.records.tree import Tree, decode

NUMBER = "\u2039n\u203a"
STRING = "\u2039str\u203a"

_VALUE = re.compile(
    r"""(?<!\w)(?:"(?P<double>[^"]+)"|'(?P<single>.+?)'(?!\w)|`(?P<code>[^`]+)`"""
    r"|\u201c(?P<curly>[^\u201d]+)\u201d|\u2018(?P<curled>.+?)\u2019(?!\w))"
    rf"|(?P<address>{EMAIL.pattern}|\b[a-z]+://\S+)"
    r"|(?P<word>\w+(?:(?:-|(?<=\d)[.,:/](?=\d))\w+)*)"
)
_TECHNICAL = re.compile(
    r"(?:utf|latin|sha|base|ipv|md|s|ec|u?int|float|oauth|http|es|iso)-?(?:\d{1,2}|256|512|8601)"
    r"|i18n|l10n|a11y|e2e|k8s|2fa|[23]d|[45]xx",
    re.IGNORECASE,
)
_MAX_FILES_READ = 500


def masked(text: str, tree: Tree, nearest: Sequence[str]) -> str:
    """Numbers and quoted values stay only when the repository holds them too."""
    unknown = not_in_repository(values_in(text), tree, nearest)
    return _VALUE.sub(lambda found: _mask(found) if _value(found) in unknown else found[0], text)


def values_in(text: str) -> set[str]:
    """What is quoted, holds a digit, or is an address."""
    return {value for found in _VALUE.finditer(text) if (value := _value(found))}


def not_in_repository(values: set[str], tree: Tree, nearest: Sequence[str]) -> set[str]:
    """The `nearest` files are read first, which often saves a search."""
    unknown = _not_in(values, tree, [path for path in nearest if path in tree.paths])
    unknown -= _named_by_paths(unknown, tree)
    if unknown:
        unknown = _not_in(unknown, tree, tree.containing(sorted(unknown))[:_MAX_FILES_READ])
    return unknown


def holds_number(name: str) -> bool:
    """`team-7` and `v2` do. `i18n` and `s3` are words."""
    parts = re.findall(r"[^\W_]+", name)
    return any(re.search(r"\d", part) and not _TECHNICAL.fullmatch(part) for part in parts)


def _value(found: re.Match[str]) -> str | None:
    value = found[found.lastgroup or 0]
    is_prose = found.lastgroup == "word" and not any(map(str.isdigit, value))
    return None if is_prose or _TECHNICAL.fullmatch(value) else value


def _mask(found: re.Match[str]) -> str:
    if found.lastgroup != "word":
        return STRING
    # A unit stays: 30s, 5th, 100-row.
    number = re.fullmatch(r"[\d.,:/-]*\d([a-zA-Z]{1,2}|-[a-z]+)?", found[0])
    return NUMBER + (number[1] or "") if number else STRING


def _not_in(values: set[str], tree: Tree, paths: Sequence[str]) -> set[str]:
    """The values that none of these files holds whole: 7341 is not in 173410."""
    for _, content in tree.read_many(paths if values else ()):
        text = decode(content)
        values = {value for value in values if not _holds(text, value)}
        if not values:
            break
    return values


def _named_by_paths(values: set[str], tree: Tree) -> set[str]:
    """No file need mention a module or its folder. Data is named after people, so it has no say."""
    names = {value for value in values if any(map(str.isalpha, value))}
    paths = "\n".join(filter(language_of, tree.paths)) if names else ""
    return {name for name in names if _holds(paths, name)}


def _holds(text: str, value: str) -> bool:
    return value in text and bool(re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text))
