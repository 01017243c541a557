"""Where a log record starts, and whether it reports an error."""

import re

ERROR_LEVELS = (
    "ERROR|ERRO|ERR|FATAL|FATA|FTL|CRITICAL|CRIT|SEVERE|EMERGENCY|EMERG|ALERT|PANIC|DPANIC"
)
_OTHER = "WARNING|WARN|WRN|NOTICE|INFO|INF|LOG|DEBUG|DEBU|DBG|TRACE|VERBOSE|FINE"
_ANY = f"{ERROR_LEVELS}|{_OTHER}"
_HEADER_LENGTH = 160

_LEVEL_NAME = re.compile(_ANY)
_ERROR_NAME = re.compile(ERROR_LEVELS, re.IGNORECASE)
_ERROR_MARKS = {"E", "F", *ERROR_LEVELS.split("|")}
_CLOCK = re.compile(r"\d\d:\d\d:\d\d")
_DATED = re.compile(r"[^\s\d]{0,6} ?[\d/.-]{0,12}(?:\w{3}[/ -]\d{1,4})?[ T:]?\d\d:\d\d:\d\d")
_LEADING_TIME = re.compile(r"\[?\d[\d :.,/+-]*(?:T\d[\d:.+-]*)?")
_LEVEL = re.compile(
    rf"""
      \b(?:level|lvl|severity|at)="?(?P<pair>(?i:{_ANY}))\b"?
    | [\[<](?:\w+:)?(?P<bracketed>(?i:{_ANY}))\ *[\]>]
    | (?<![^\s\[|:.(-])(?P<capitals>{_ANY})(?![^\s\]|:/)\[])
    | (?:^|(?<=\d\d[Z\]]\s)|(?<=\d\d\s))(?P<small>{_ANY.lower()})(?=:\ |\t)
    | ^(?P<glog>[IWEF])\d{{4}}\ [\d:.]+\ +\d+\ \S+\]
    """,
    re.VERBOSE,
)
_PROSE_END = re.compile(r"[A-Za-z,] $")
_PAIRED_MESSAGE = re.compile(r'\b(?:msg|message)=(?:"((?:[^"\\]|\\.)*)"|(\S+))')
_PAIRED_ERROR = re.compile(r' (?:err|error)="((?:[^"\\]|\\.)*)"')
# What formats put between the level and the message: logger, thread, process, time.
_LABELS = re.compile(
    r"(?:/[\w-]+\]|:[\w.]+:(?=\S)|\s*+(?:\[[^\]]*\]|\d+ ---|\d+#\d+:|in \w+:|[\w.:$<>]++ +[-|:] "
    r"|(?:root|\w+\.[\w.]+): |[\w/.-]++:\d+\t|[-|:\])]))*\s*"
)


def is_level(name: str) -> bool:
    return _LEVEL_NAME.fullmatch(name) is not None


def is_error_level(name: str) -> bool:
    return _ERROR_NAME.fullmatch(name) is not None


def _level(line: str) -> re.Match[str] | None:
    """The first level named in a record's header. Later ones are words of its message."""
    # Stepping over the time makes the search several times quicker.
    time = _LEADING_TIME.match(line)
    found = _LEVEL.search(line, time.end() if time else 0, _HEADER_LENGTH)
    if not found or found["pair"]:
        return found
    header = line[: found.start()]
    is_continuation = line[0].isspace() and not is_dated(line.lstrip())
    if is_continuation or '"' in header or header.endswith("##"):
        return None
    return None if _PROSE_END.search(header) and not _is_header(header) else found


def _is_header(text: str) -> bool:
    """A time, and after it a few names at most."""
    clock = _CLOCK.search(text)
    return clock is not None and len(text[clock.end() :].split()) <= 3


def is_dated(line: str) -> bool:
    return _DATED.match(line) is not None


def starts_record(line: str) -> bool:
    return is_dated(line) or _level(line) is not None


def logged_error(line: str) -> str | None:
    """The message of a record at the level of an error or above."""
    found = _level(line)
    if not found:
        return None
    if found[found.lastgroup or 0].upper() not in _ERROR_MARKS:
        return None
    if found["pair"] and (said := _PAIRED_MESSAGE.search(line)):
        reasons = _PAIRED_ERROR.findall(line)
        return ": ".join([said[1] or said[2] or "", *reasons[:1]]).replace('\\"', '"')
    # In quotes, the reason would be taken for data, and different failures for one.
    rest = _PAIRED_ERROR.sub(r": \1", line[found.end() :], count=1)
    return _LABELS.sub("", rest, count=1) or rest.strip()
