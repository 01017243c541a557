"""Reads an issue's event from Sentry or GlitchTip, given the address of its page."""

import re
from dataclasses import dataclass
from urllib.parse import SplitResult, urlsplit

import httpx

from darner.errors.flaw import Unreadable
from darner.errors.formats.sentry_api import api_event, is_api_event
from darner.errors.formats.values import as_record, decode_json
from darner.records.event import Event
from darner.records.problem import Problem

SENTRY_IO = "https://sentry.io"
_MAX_ANSWER_MB = 20
_TIMEOUT_SECONDS = 30
_PAGE = re.compile(
    r"(?:(?:/organizations)?/(?P<organization>[\w-]+)(?:/[\w-]+)?)?"
    r"/issues/(?P<issue>\d+|[A-Z][A-Z0-9_-]+)(?:/events/(?P<event>[0-9a-f-]{32,36}|oldest))?(?:/|$)"
)
_REMEDIES = {
    401: "Check SENTRY_AUTH_TOKEN.",
    403: "Use a token of this organization that has the event:read scope.",
    404: "Check the address, and that the token's owner can see the project.",
    429: "Wait a minute and run again.",
}


@dataclass(frozen=True)
class IssueAddress:
    server: str
    organization: str
    issue: str
    event: str = "latest"

    @property
    def urls(self) -> list[str]:
        """Sentry's route, then the one without an organization that GlitchTip has."""
        event = f"issues/{self.issue}/events/{self.event}/"
        api = f"{self.server}/api/0"
        return [f"{api}/organizations/{self.organization}/{event}", f"{api}/{event}"]


def issue_address(url: str, server: str | None) -> IssueAddress:
    """Refuses a page that is not on `server`, which is sentry.io unless one is configured."""
    page, home = _split(url), _split(server or SENTRY_IO)
    hosted = _is_sentry_io(home) and _is_sentry_io(page)
    if not hosted and _origin(page) != _origin(home):
        raise Problem(
            f"SENTRY_AUTH_TOKEN goes only to {_origin(home)}, and the issue is on {_origin(page)}.",
            "If that is your Sentry or GlitchTip, set SENTRY_URL to it.",
        )
    folder = "" if hosted else home.path.rstrip("/")
    found = _PAGE.match(page.path.removeprefix(folder))
    subdomain = (page.hostname or "").split(".")[:-2] if hosted else []
    organization = found and (found["organization"] or next(iter(subdomain), None))
    if not found or not organization:
        raise Problem(
            f"{_origin(page)}{page.path} is not the page of a Sentry issue.",
            "Give an address such as https://ORG.sentry.io/issues/123/.",
        )
    return IssueAddress(
        _origin(page) + folder, organization, found["issue"], found["event"] or "latest"
    )


def _split(url: str) -> SplitResult:
    try:
        parts = urlsplit(url.strip())
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts
    except ValueError:
        pass
    raise Problem("The issue's address or SENTRY_URL is not a URL.", "Write it as https://HOST/….")


def _origin(url: SplitResult) -> str:
    host = f"[{url.hostname}]" if ":" in (url.hostname or "") else url.hostname
    usual = url.port in (None, 443 if url.scheme == "https" else 80)
    return f"{url.scheme}://{host}" + ("" if usual else f":{url.port}")


def _is_sentry_io(url: SplitResult) -> bool:
    return re.fullmatch(r"https://(?:[a-z0-9-]+\.)*sentry\.io", _origin(url)) is not None


def fetch_event(address: IssueAddress, token: str) -> Event:
    if not re.fullmatch(r"[!-~]+", token := token.strip()):
        raise Problem(
            "SENTRY_AUTH_TOKEN does not hold a token.", "Set it to one with the event:read scope."
        )
    for url in address.urls:
        status, body = _get(url, token, address.server)
        if status != 404:
            break
    if status != 200:
        other = (
            "Set SENTRY_URL to where it redirects." if 300 <= status < 400 else "Try again later."
        )
        raise Problem(
            f"{address.server} answered {status} for issue {address.issue}.",
            _REMEDIES.get(status, other),
        )
    try:
        record = as_record(decode_json(body))
        if event := is_api_event(record) and api_event(record):
            return event
        raise Unreadable("it is not an error event")
    except Unreadable as error:
        raise Problem(
            f"Cannot read the answer from {address.server}: {error}.",
            "Check the address, or save the event's JSON and give that file.",
        ) from None


def _get(url: str, token: str, server: str) -> tuple[int, bytes]:
    """Redirects are not followed, so the token reaches one host only."""
    headers = {"Authorization": f"Bearer {token}"}
    body = bytearray()
    try:
        with httpx.stream(
            "GET", url, headers=headers, timeout=_TIMEOUT_SECONDS, follow_redirects=False
        ) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > _MAX_ANSWER_MB * 2**20:
                    raise Problem(
                        f"{server} sent more than {_MAX_ANSWER_MB} MB.", "Check the address."
                    )
            return response.status_code, bytes(body)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise Problem(
            f"Cannot reach {server}: {str(error) or type(error).__name__}.",
            "Check the address and the network.",
        ) from None
