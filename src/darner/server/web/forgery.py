"""Refuses a form that another site made the browser send."""

import hmac
import secrets

from starlette.datastructures import Headers

from darner.records.refusals import Forbidden
from darner.records.times import DAY
from darner.server.web.cookies import Jar

FIELD = "csrf"


def form_token(jar: Jar) -> str:
    if not (token := jar.get(FIELD)):
        jar.set(FIELD, token := secrets.token_hex(16), 90 * DAY)
    return str(token)


def check_form(jar: Jar, headers: Headers, sent: object) -> None:
    """Another port of this host is `same-site` and gets the cookies, so only `same-origin` does."""
    is_own = headers.get("sec-fetch-site", "same-origin") == "same-origin"
    token = jar.get(FIELD)
    if not (is_own and token and hmac.compare_digest(token.encode(), ascii(sent)[1:-1].encode())):
        raise Forbidden(
            "The form is out of date, or did not come from darner.",
            "Reload the page and try again.",
        )
