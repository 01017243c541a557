"""When a line was written. A time with no zone is taken as UTC, and one with no year is unknown."""

import re
from contextlib import suppress
from datetime import datetime

from darner.errors.formats.values import as_time

_CLOCK = r"(?P<clock>\d\d:\d\d:\d\d(?:[.,]\d+)?) ?(?P<zone>[+-]\d\d:?\d\d)?"
_YEAR_FIRST = re.compile(rf"(?P<date>\d{{4}}[-/]\d\d[-/]\d\d)[T ]{_CLOCK}")
# PHP, Django, Tomcat and web servers
_DAY_FIRST = re.compile(rf"(?P<date>\d\d[-/][A-Z][a-z]{{2}}[-/]\d{{4}})[ :]{_CLOCK}")
_COUNT = re.compile(r"\d{10,19}")
# Anywhere else, a date is a part of the message.
_BEFORE_A_RECORDS_TIME = re.compile(r'(?:.{0,60}\b(?:time|timestamp|ts)="?)|\W*+(?:[A-Z]++\W++)?')


def written_at(wrapping: str, record: str) -> float | None:
    """A collector's time comes first, since the program's own seldom names its zone."""
    if count := _COUNT.match(wrapping):
        return as_time(count[0])
    lead = _BEFORE_A_RECORDS_TIME.match(record)
    start = lead.end() if lead else 0
    found = (
        _YEAR_FIRST.search(wrapping)
        or _YEAR_FIRST.match(record, start)
        or _DAY_FIRST.match(record, start)
    )
    if not found:
        return None
    date = found["date"].replace("/", "-")
    if found.re is _DAY_FIRST:
        with suppress(ValueError):
            date = datetime.strptime(date, "%d-%b-%Y").date().isoformat()
    return as_time(f"{date}T{found['clock']}{found['zone'] or ''}")
