"""What failed checks said: their jobs' logs where the forge gives them, else their summaries."""

import logging
from collections.abc import Callable, Sequence

from darner.errors.build_logs import BuildLog, read_build_log
from darner.forges.interface import Forge, ForgeError, RateLimited
from darner.records.checks import Check
from darner.records.deployment import MAX_LOG_CHARACTERS

_MAX_LOGS = 3

_log = logging.getLogger(__name__)


def log_of(
    forge: Forge, commit: str, checks: Sequence[Check], hide: Callable[[str], str]
) -> BuildLog:
    """The first that names an error in the code, else the first that names any."""
    texts = [_job_log(forge, commit, check) for check in checks[:_MAX_LOGS]]
    texts.append("\n".join(check.summary for check in checks))
    logs = [read_build_log(text, hide) for text in [*filter(None, texts)] or [""]]
    return max(logs, key=lambda log: (bool(log.error and log.error.is_in_code), bool(log.error)))


def _job_log(forge: Forge, commit: str, check: Check) -> str:
    """Of a long one the end, where the step that failed is, cut between lines."""
    try:
        text = (forge.job_log(commit, check) or b"").decode(errors="replace")
    except RateLimited:
        raise
    except ForgeError as refusal:
        _log.info("Cannot read a job's log at %s: %s", commit[:10], refusal.cause)
        return ""
    return text[-MAX_LOG_CHARACTERS:].partition("\n")[2] if text[MAX_LOG_CHARACTERS:] else text
