"""The security sign-off without which no project fixes the findings of a review.

Such a fix reads, and runs the tests of, code that nobody has merged yet.
"""

from dataclasses import asdict, dataclass

from sqlalchemy import Connection

from darner.projects.access import Caller, require_operator
from darner.projects.audit import audit
from darner.projects.instance_settings import forget_setting, keep_setting, setting
from darner.store.columns import storable

MAX_NOTE = 500
_NAME = "review_fixes_sign_off"
_TARGET = "review fixes"


@dataclass(frozen=True)
class SignOff:
    by: str
    at: float
    note: str


def sign_off_of(connection: Connection) -> SignOff | None:
    saved = setting(connection, _NAME)
    return SignOff(**saved) if saved else None


def record_sign_off(connection: Connection, caller: Caller, note: str, now: float) -> SignOff:
    """Replaces an earlier one."""
    require_operator(caller)
    signed = SignOff(caller.name, now, storable(note.strip()))
    keep_setting(connection, _NAME, asdict(signed))
    audit(connection, caller, "sign_off.record", now, target=_TARGET, after={"note": signed.note})
    return signed


def withdraw_sign_off(connection: Connection, caller: Caller, now: float) -> None:
    """Projects keep their settings, and start no review fix until there is a new sign-off."""
    require_operator(caller)
    if forget_setting(connection, _NAME):
        audit(connection, caller, "sign_off.withdraw", now, target=_TARGET)
