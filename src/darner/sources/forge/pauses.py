"""How long darner waits before it turns to a forge again."""

from darner.records.problem import wait_asked_by
from darner.records.times import MINUTE

POLL_SECONDS = 30
_LONGEST_PAUSE = 10 * MINUTE


def pause_after(failures: int, failure: Exception) -> float:
    """In seconds."""
    named = wait_asked_by(failure)
    return max(named, min(POLL_SECONDS << min(failures - 1, 10), _LONGEST_PAUSE))
