"""Cuts long text down, and says so."""

from collections.abc import Callable, Sequence


def excerpt(text: str, limit: int, head: float = 0.3) -> str:
    """At most about `limit` characters: that share from the start, the rest from the end."""
    text = text.strip("\n")
    if len(text) <= limit:
        return text
    start, end = text[: int(limit * head)], text[len(text) - int(limit * (1 - head)) :]
    start, end = start.rpartition("\n")[0] or start, end.partition("\n")[2] or end
    gap = f"[{len(text) - len(start) - len(end)} characters left out]"
    return "\n".join(part for part in (start, gap, end) if part)


def hidden_excerpt(text: str, hide: Callable[[str], str], limit: int, head: float = 0.3) -> str:
    """Hides secrets before the last cut, which could leave half of one that no rule knows."""
    return excerpt(hide(excerpt(text, 20 * limit, head)), limit, head)


def one_line(text: str, limit: int) -> str:
    """Cut at a word, with an ellipsis."""
    text = " ".join(text.split())
    if len(text) <= limit:
        return text
    return (text[:limit].rpartition(" ")[0] or text[: limit - 1]) + "…"


def some_of(names: Sequence[str], limit: int = 5) -> str:
    rest = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest
