"""Finds secrets whose values are known."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from typing import AnyStr
from urllib.parse import quote, quote_plus, unquote

from darner.redaction.secret import Secret, hide

MIN_LENGTH = 8

# People leave `@` unescaped in passwords, so the last one before the host ends it.
URL_PASSWORD = re.compile(r"://[^\s:/@\"']*+:(?P<value>[^\s/\"']+)@")
_PLAIN = re.compile(r"[A-Za-z0-9_.~-]*")


def url_passwords(text: str) -> list[str]:
    return [found["value"] for found in URL_PASSWORD.finditer(text)]


def spellings(value: str) -> set[str]:
    """A value as it is, and as it reads in a URL, in JSON and in a repr."""
    if _PLAIN.fullmatch(value):
        return {value}
    raw = value.encode(errors="replace")
    return {value, quote(raw, safe=""), quote_plus(raw), json.dumps(value)[1:-1], repr(value)[1:-1]}


def exact_forms(value: str) -> set[str]:
    """What to look for, given a secret value. Of a URL with a password, only that is secret."""
    passwords = url_passwords(value)
    secrets = [*passwords, *map(unquote, passwords)] or [value.strip()]
    return {form for secret in secrets if len(secret) >= MIN_LENGTH for form in spellings(secret)}


def offsets(text: AnyStr, needles: Iterable[AnyStr]) -> Iterator[int]:
    for needle in needles:
        at = -1
        while (at := text.find(needle, at + 1)) >= 0:
            yield at


def find_exact(text: str, values: Collection[str]) -> Iterator[Secret]:
    """A short value counts only as a whole word."""
    for value in filter(text.__contains__, values):
        for start in offsets(text, [value]):
            end = start + len(value)
            in_word = text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()
            if len(value) >= MIN_LENGTH or not in_word:
                yield Secret(start, end, "exact")


def hide_values(text: str, values: Iterable[str]) -> str:
    return hide(text, [*find_exact(text, {form for one in values for form in spellings(one)})])
