"""A browser's sign-in: a person's token in a sealed cookie, which ends sooner than the token."""

from contextlib import suppress

from darner.projects.access import Caller
from darner.projects.people.tokens import identify
from darner.records.refusals import Unauthenticated
from darner.records.times import DAY, HOUR
from darner.server.web.cookies import Jar

IDLE_LIFE = 7 * DAY
LONGEST_LIFE = 30 * DAY
_COOKIE = "session"


def start_session(jar: Jar, token: str) -> None:
    now = jar.instance.now()
    _keep(jar, token, now + LONGEST_LIFE, now)
    jar.drop("csrf")


def caller_of(jar: Jar, *, is_activity: bool) -> Caller | None:
    """A page that refreshes itself is no activity, or an open tab would never be signed out."""
    if not (session := jar.get(_COOKIE)):
        return None
    now = jar.instance.now()
    with jar.instance.database.read() as connection, suppress(Unauthenticated):
        caller = identify(connection, session["token"], now)
        if is_activity and now - session["seen"] > HOUR:
            _keep(jar, session["token"], session["ends"], now)
        return caller
    return None


def drop_session(jar: Jar) -> None:
    jar.drop(_COOKIE)
    jar.drop("csrf")


def _keep(jar: Jar, token: str, ends: float, now: float) -> None:
    jar.set(_COOKIE, {"token": token, "ends": ends, "seen": now}, min(IDLE_LIFE, ends - now))
