"""Says when a resource suddenly has far more issues than it used to."""

from pydantic import BaseModel

DAYS_BEFORE = 29
MIN_ISSUES = 3
MIN_FACTOR = 3


class Anomaly(BaseModel):
    flagged: bool
    reason: str | None


def anomaly_of(last_24_hours: int, days_before: int) -> Anomaly:
    """Both count issues. The daily average is taken as one at least."""
    usual = max(days_before, DAYS_BEFORE)
    if last_24_hours < MIN_ISSUES or last_24_hours * DAYS_BEFORE < MIN_FACTOR * usual:
        return Anomaly(flagged=False, reason=None)
    factor = f"{last_24_hours * DAYS_BEFORE / usual:.1f}".removesuffix(".0")
    reason = f"{last_24_hours} issues in 24 hours, {factor} times the daily average"
    return Anomaly(flagged=True, reason=reason)
