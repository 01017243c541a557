"""Learns who a person is on a forge, by OAuth's code flow with PKCE. Their token is not kept."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import msgspec

from darner.forges.answers import LATER
from darner.forges.github.transport import API_VERSION, api_addresses
from darner.forges.interface import Rejected, Unavailable
from darner.records.excerpts import one_line

if TYPE_CHECKING:
    from authlib.integrations.httpx_client import OAuth2Client

_SECONDS = 30


@dataclass(frozen=True)
class OAuthClient:
    forge: Literal["gitea", "github"]
    url: str
    client_id: str
    client_secret: str = field(repr=False)
    callback: str


class ForgeUser(msgspec.Struct, frozen=True):
    # Survives a rename, and is never given to another.
    id: int
    login: str


def authorization_url(client: OAuthClient, state: str, verifier: str) -> str:
    with _session(client) as session:
        page = f"{client.url}/login/oauth/authorize"
        return str(session.create_authorization_url(page, state, verifier)[0])


def user_behind(client: OAuthClient, code: str, verifier: str) -> ForgeUser:
    import httpx2
    from authlib.common.errors import AuthlibBaseError

    is_github = client.forge == "github"
    api = api_addresses(client.url)[0] if is_github else f"{client.url}/api/v1"
    try:
        with _session(client) as session:
            exchange = f"{client.url}/login/oauth/access_token"
            session.fetch_token(exchange, code=code, code_verifier=verifier)
            version = {"X-GitHub-Api-Version": API_VERSION} if is_github else {}
            answer = session.get(f"{api}/user", headers=version).raise_for_status()
        return msgspec.json.decode(answer.content, type=ForgeUser)
    except AuthlibBaseError as refusal:
        said = str(refusal.description or refusal.error).replace(client.client_secret, "…")
        raise Rejected(
            f"{client.url} refused the sign-in: {one_line(said, 200).rstrip('.')}.",
            "Try again. If it lasts, the instance's owner checks the client's id and secret.",
        ) from None
    except (httpx2.HTTPError, ValueError, KeyError):
        raise Unavailable(f"{client.url} did not say who you are.", LATER) from None


def _session(client: OAuthClient) -> "OAuth2Client":
    from authlib.integrations.httpx_client import OAuth2Client

    return OAuth2Client(
        client.client_id,
        client.client_secret,
        token_endpoint_auth_method="client_secret_post",
        # An App's token has no scopes. With none, Gitea's would open everything of the person's.
        scope="read:user" if client.forge == "gitea" else None,
        redirect_uri=client.callback,
        code_challenge_method="S256",
        timeout=_SECONDS,
    )
