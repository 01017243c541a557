"""Finds the lines of a comment that speak to darner."""

import re
from collections.abc import Iterator
from itertools import pairwise

from markdown_it import MarkdownIt

_MAX_CHARACTERS = 20_000


def addressed_lines(text: str, own_login: str) -> list[str]:
    """What follows `@darner`, or darner's own login, on each line that starts with it.

    Quotes, lists, code and HTML blocks only repeat someone's words, so they say nothing.
    """
    name = re.escape(own_login.removesuffix("[bot]"))
    mention = re.compile(rf"^ {{0,3}}@(?:darner|{name})(?:\[bot\])?[:,]?[ \t]+(.*)", re.I | re.M)
    text = text[:_MAX_CHARACTERS].removeprefix("\ufeff")
    if not mention.search(text):
        return []
    return [found[1].strip() for line in _plain_lines(text) if (found := mention.match(line))]


def has_command(text: str, own_login: str, command: str) -> bool:
    return any(is_command(line, command) for line in addressed_lines(text, own_login))


def is_command(line: str, command: str) -> bool:
    """Whether one of the `addressed_lines` starts with that word."""
    return bool(re.match(rf"{re.escape(command)}(?![\w-])", line, re.I))


def _plain_lines(text: str) -> Iterator[str]:
    """Each line of each top-level paragraph, up to its first markup."""
    blocks = MarkdownIt().parse(text)
    for opening, content in pairwise(blocks):
        if opening.type == "paragraph_open" and opening.level == 0:
            at_start = True
            for part in content.children or ():
                if at_start and part.type == "text":
                    yield part.content
                at_start = part.type in ("softbreak", "hardbreak")
