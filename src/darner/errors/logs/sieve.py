"""Skips the healthy stretches of a log without looking at their lines one by one."""

import re
from collections.abc import Iterable, Iterator

# Whatever a reader can turn into an event has one of these, also in colour or inside JSON. Each
# starts with a literal, which `re` finds about fifteen times faster than one of several choices.
# A lower-case level counts as a value or before a colon, and not in a sentence or as a JSON key.
_CUES = [
    re.compile(cue)
    for cue in (
        r"E(?:RR|MERG|\d{4} |xception:|rror[:\]>\"\x1b]|rror(?<==Error))",
        r"F(?:ATA|TL|atal|\d{4} |ailed to [ct])",
        r"C(?:RIT|ritical)",
        r"SEVERE",
        r"ALERT",
        r"PANIC",
        r"err(?!or\":)(?:or(?: TS| during|\[|\\?\"|[:\t>\x1b]| *\]|(?<==error))|[\"\]])",
        r"fatal(?:[:\"\]\t\\\x1b]|(?<==fatal))",
        r"crit(?:ical|\b)",
        r"emerg(?:ency)?\b",
        r"alert(?:[:\"\]]|(?<==alert))",
        r"panic(?:ked| recovered|[:\"\]\t]|(?<==panic))",
        r"exception(?:[\".\\]| was thrown)",
        r"vel(?!\":3)(?:\\?\": ?(?:[56]0|[456]\d0)|no\\?\": ?[45]0)\b",
        r", line [\d\x1b\\#]",
        r"at (?:(?<=  at )|(?<=\tat )|(?<=\nat )|(?<=\\tat )|(?<=#011at )|(?<=mat ))",
        r"@(?:https?:|file:|webpack|/|\[native|\S{1,80}\.m?js:\d)",
        r"\.go:\d+(?::\d| [+(]0x|\n|\\n)",
        r":in [`']",
        "│",  # Rich
        r"#(?:\d+ \S{0,300}(?:\(\d+\):|\{main)|\d+ \[internal)",
        r"sdk\": ?\{",  # a Sentry event of any level
        r"yNumber\": ?(?:1[7-9]|2\d)",  # OTLP
    )
]
# Characters kept on either side of a cue, so that a trace keeps the lines that have none.
_MARGIN = 3000


def sift(chunks: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Runs of whole lines near a cue, each with its first line's number. Chunks end with a line.

    The log's start and end are always kept: a file that was cut shows it there.
    """
    number, skipped, owed = 1, "", _MARGIN
    for chunk in chunks:
        text = skipped + chunk
        spans = sorted(span for cue in _CUES for span in _around(cue, text))
        end = 0
        for start, stop in [(0, owed), *spans] if owed > 0 else spans:
            owed = max(owed, stop)
            if stop > end < len(text):
                start = max(text.rfind("\n", end, max(start, end)) + 1, end)
                number += text.count("\n", end, start)
                end = text.find("\n", stop) + 1 or len(text)
                yield number, text[start:end]
                number += text.count("\n", start, end)
        owed -= len(text)
        tail = max(text.rfind("\n", end, max(len(text) - _MARGIN, end)) + 1, end)
        number += text.count("\n", end, tail)
        skipped = text[tail:]
    yield number, skipped


def _around(cue: re.Pattern[str], text: str) -> Iterator[tuple[int, int]]:
    """Cues closer together than a quarter of a margin count once, which keeps dense ones cheap."""
    position = 0
    while found := cue.search(text, position):
        position = found.start() + _MARGIN // 4
        yield found.start() - _MARGIN, position + _MARGIN
