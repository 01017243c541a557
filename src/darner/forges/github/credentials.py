"""An App's token for one repository: found, narrowed and renewed."""

import threading
import time
from datetime import UTC, datetime, timedelta
from functools import lru_cache

import jwt
import msgspec
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from darner.forges.connections import GitHubApp
from darner.forges.github.permissions import narrowed
from darner.forges.github.refusals import is_out_of_sight, lost_repository, refusal
from darner.forges.github.shapes import Installation
from darner.forges.github.transport import Answer, Transport, segment
from darner.forges.interface import AccessLost

# A token lasts an hour, and one that git is handed has to outlast a long fetch.
_RENEW_SECONDS_BEFORE = 15 * 60
_MINUTE = timedelta(minutes=1)


class _Issued(msgspec.Struct):
    token: str
    expires_at: datetime


class _App(msgspec.Struct):
    slug: str


class AppTokens:
    """Thread-safe."""

    def __init__(self, app: GitHubApp, full_name: str) -> None:
        self.transport = Transport(app.url)
        self._app = app
        self._full_name = full_name
        self._lock = threading.RLock()
        self._installation: Installation | None = None
        self._token = ""
        self._renew_at = 0.0

    def token(self) -> str:
        with self._lock:
            if time.time() >= self._renew_at:
                self._issue(self.look_again())
            return self._token

    def forget_token(self) -> None:
        self._renew_at = 0.0

    def slug(self) -> str:
        return self.as_app("GET", "/app").read(_App).slug

    def installation(self) -> Installation:
        return self._installation or self.look_again()

    def look_again(self) -> Installation:
        """Reads the installation anew. If it changed, the next token is a new one."""
        path = "/".join(map(segment, self._full_name.split("/")))
        with self._lock:
            found = self.as_app("GET", f"/repos/{path}/installation").read(Installation)
            if found != self._installation:
                self._installation = found
                self.forget_token()
        if found.suspended_at:
            raise AccessLost("darner's App is suspended.", f"Unsuspend it at {found.html_url}.")
        return found

    def _issue(self, installation: Installation) -> None:
        wanted = {
            "repositories": [self._full_name.partition("/")[2]],
            "permissions": narrowed(installation.permissions),
        }
        answer = self.as_app("POST", f"/app/installations/{installation.id}/access_tokens", wanted)
        issued = answer.read(_Issued)
        life = issued.expires_at.timestamp() - answer.date.timestamp()
        self._token, self._renew_at = issued.token, time.time() + life - _RENEW_SECONDS_BEFORE

    def as_app(self, method: str, path: str, body: object = None) -> Answer:
        headers = {"Authorization": f"Bearer {_signature(self._app)}"}
        answer = self.transport.send(method, self.transport.rest + path, body, headers)
        if is_out_of_sight(answer):
            remedy = "Check the name and the App's id, and install the App on the repository."
            raise lost_repository(answer, self._full_name, remedy)
        if not answer.response.is_success:
            raise refusal(answer)
        return answer


def _signature(app: GitHubApp) -> str:
    """GitHub allows ten minutes by its own clock."""
    now = datetime.now(UTC)
    claims = {"iss": app.app_id, "iat": now - _MINUTE, "exp": now + 9 * _MINUTE}
    try:
        return jwt.encode(claims, _loaded(app.private_key), "RS256")
    except (jwt.PyJWTError, TypeError, ValueError, UnsupportedAlgorithm):
        raise AccessLost(
            "The App's private key can't be read.", "Give the .pem file that GitHub made."
        ) from None


@lru_cache(maxsize=16)
def _loaded(pem: str) -> RSAPrivateKey:
    """Loading a key checks its primes, which takes fifty times as long as signing."""
    key = load_pem_private_key(pem.encode(), password=None)
    if not isinstance(key, RSAPrivateKey):
        raise TypeError(type(key))
    return key
