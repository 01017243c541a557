"""Parts a mention into what its author wrote, and the context that anyone could have."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from darner.records.excerpts import excerpt, hidden_excerpt
from darner.sources.slack.shapes import Attachment, Element, Message
from darner.store.columns import storable

MAX_OWN = 4000
MAX_MESSAGE = 6000
MAX_CONTEXT = 20_000
# Besides the thread's first.
MAX_MESSAGES = 30

_FENCE = r"```.*?(?:```|\Z)"
# For a message with no rich text. `>>>` quotes all the rest.
_SET_APART = re.compile(
    rf"({_FENCE}|^[ \t]*+(?:&gt;){{3}}.*|(?:^[ \t]*+&gt;(?:{_FENCE}|[^\n])*\n?)+)",
    re.DOTALL | re.MULTILINE,
)
_QUOTE_MARK = re.compile(r"^[ \t]*+(?:&gt;)+ ?", re.MULTILINE)
_REFERENCE = re.compile(r"<([^<>|]*+)(?:\|([^<>]*+))?>")
_SOMEONE = "@someone"


@dataclass(frozen=True)
class Words:
    """With their secrets hidden. The title is empty only when there are no words at all."""

    title: str
    own: str
    context: str


def words_of(
    mention: Message, thread: Sequence[Message], bot_user_id: str, hide: Callable[[str], str]
) -> Words:
    """`thread` is what came before the mention, oldest first."""
    written, borrowed = _parted(mention, bot_user_id)
    own = hidden_excerpt(storable(written), hide, MAX_OWN).strip()
    others = [one for one in thread if one.user != bot_user_id and one.ts != mention.ts]
    kept = others[:1] + others[1:][-MAX_MESSAGES:]
    people = list(dict.fromkeys([mention.user, *(one.user for one in kept if not one.bot_id)]))
    said = [(_author(one, people), "\n".join(_parted(one, bot_user_id))) for one in kept]
    said.append(("Quoted, pasted or forwarded by the reporter", borrowed))
    shown = [
        (who, hidden_excerpt(storable(text.strip()), hide, MAX_MESSAGE))
        for who, text in said
        if text.strip()
    ]
    context = excerpt("\n\n".join(f"{who}:\n{text}" for who, text in shown), MAX_CONTEXT)
    # Under an alert, "@darner fix this" says less than the alert does.
    titles = [own, *(text for _, text in shown)]
    title = next((one for one in titles if len(one.split()) > 3), next(filter(None, titles), ""))
    return Words(title, own, context)


def _author(message: Message, people: Sequence[str | None]) -> str:
    """The model has no use for anyone's name."""
    if message.bot_id:
        return "An app"
    number = people.index(message.user)
    return f"Person {number}" if number else "The reporter, earlier"


def _parted(message: Message, bot: str) -> tuple[str, str]:
    """What its author typed as their own, and all else in it."""
    # In `text`, a fence inside a pasted log would end the code block. Rich text has no such doubt.
    rich = [part for one in message.blocks if one.type == "rich_text" for part in one.elements]
    if rich:
        own = [_flat(part, bot) for part in rich if _is_own(part)]
        rest = [_flat(part, bot) for part in rich if not _is_own(part)]
    else:
        parts = _SET_APART.split(message.text)
        own = [_plain(part, bot) for part in parts[::2]]
        rest = [_plain(_QUOTE_MARK.sub("", part).strip("`"), bot) for part in parts[1::2]]
    laid_out = [text for one in message.blocks if one.type != "rich_text" for text in _texts(one)]
    for one in message.attachments:
        laid_out += _card(one)
    return _lines(own), _lines([*rest, *(_plain(text, bot) for text in laid_out)])


def _card(card: Attachment) -> list[str]:
    """An alert often has its error only in fields or blocks."""
    fields = [": ".join(filter(None, (one.title, one.value))) for one in card.fields]
    body = [card.text, *fields, *(text for one in card.blocks for text in _texts(one))]
    return list(filter(None, (card.pretext, card.title, *(body if any(body) else [card.fallback]))))


def _is_own(part: Element) -> bool:
    return part.type in ("rich_text_section", "rich_text_list") and not part.border


def _flat(part: Element, bot: str) -> str:
    if part.type == "user":
        return "" if part.user_id == bot else _SOMEONE
    if part.type == "emoji":
        # Slack makes one of the `:100:` in `cart.py:100:5`.
        return f":{part.name}:"
    if part.elements:
        between = "\n" if part.type == "rich_text_list" else ""
        return between.join(_flat(one, bot) for one in part.elements)
    return _labelled(part.url, part.text if isinstance(part.text, str) else "")


def _texts(part: Element) -> Iterator[str]:
    yield from [part.text] if isinstance(part.text, str) else _texts(part.text)
    for one in (*part.fields, *part.elements):
        yield from _texts(one)


def _plain(markup: str, bot: str) -> str:
    def spelt_out(reference: re.Match[str]) -> str:
        target, label = reference.groups("")
        if target.startswith("@"):
            return "" if target[1:] == bot else _SOMEONE
        return label if target.startswith(("#", "!")) else _labelled(target, label)

    # Slack escapes these three and no others.
    text = _REFERENCE.sub(spelt_out, markup)
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _labelled(url: str, label: str) -> str:
    """Slack makes a link of whatever looks like a host, such as `cart.py`."""
    return f"{label} ({url})" if url and not url.endswith(label) else label or url


def _lines(parts: Sequence[str]) -> str:
    return "\n".join(part.strip("\n") for part in parts if part.strip())
