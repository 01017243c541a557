"""Fills in `templates/`: outside text stays text, the whole fits, and no secret gets through."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from darner.policy.wording.posted_text import (
    markdown_block,
    markdown_code,
    markdown_line,
    markdown_text,
)
from darner.records.excerpts import excerpt, one_line
from darner.redaction.redactor import Redactor

# GitHub refuses a body of more than 65,536 characters.
MAX_BYTES = 60_000
# Characters of one text and items of one list. The first pair at which the whole fits is used.
_SIZES = ((2400, 20), (800, 8), (200, 3), (60, 1))


@cache
def _templates() -> Environment:
    return Environment(
        loader=PackageLoader("darner.publishing"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


@dataclass
class _Quoter:
    """A template calls it `q`, and passes it every text that darner did not write."""

    mask: Callable[[str], str]
    characters: int
    items: int
    quoted: list[str] = field(default_factory=list)

    def text(self, text: str) -> str:
        return markdown_text(excerpt(self._masked(text), self.characters, head=1))

    def line(self, text: str) -> str:
        return markdown_line(one_line(self._masked(text), self.characters // 2))

    def code(self, text: str) -> str:
        return markdown_code(one_line(self._masked(text), self.characters // 2))

    def block(self, text: str, language: str = "text") -> str:
        return markdown_block(excerpt(self._masked(text), self.characters), language)

    def first(self, items: Sequence[object]) -> Sequence[object]:
        return items[: self.items]

    def _masked(self, text: str) -> str:
        self.quoted.append(text)
        return self.mask(text)


def render(
    name: str, redactor: Redactor, mask: Callable[[str], str], values: Mapping[str, object]
) -> str | None:
    """None when the text, or a field that it quotes, holds a secret.

    Escaping, masking and cutting each can hide a secret from the rules while leaving it legible.
    """
    for characters, items in _SIZES:
        quoter = _Quoter(mask, characters, items)
        text = _templates().get_template(f"{name}.md").render(values, q=quoter).strip()
        if len(text.encode()) <= MAX_BYTES:
            break
    return None if redactor.holds_secret("\n".join([text, *quoter.quoted])) else text
