"""Times are seconds since 1970 inside darner, and UTC text outside it."""

from time import gmtime, strftime

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR


def iso(time: float) -> str:
    return strftime("%Y-%m-%dT%H:%M:%SZ", gmtime(time))


def start_of_day(time: float) -> float:
    return time - time % DAY


def backoff(failures: int) -> float:
    """Seconds before the next try: 15, then four times as many after each further failure."""
    return 15 * 4.0 ** min(failures - 1, 10)
