"""How darner signs in to a forge. Each `url` is the server's web address, with no last slash."""

import json
from dataclasses import asdict, dataclass, field
from typing import Literal


@dataclass(frozen=True)
class GiteaToken:
    """Forgejo too."""

    url: str
    token: str = field(repr=False)
    kind: Literal["gitea_token"] = "gitea_token"


@dataclass(frozen=True)
class GitHubToken:
    url: str
    token: str = field(repr=False)
    kind: Literal["github_token"] = "github_token"


@dataclass(frozen=True)
class GitHubApp:
    url: str
    app_id: str
    private_key: str = field(repr=False)
    kind: Literal["github_app"] = "github_app"


Connection = GiteaToken | GitHubToken | GitHubApp

_KINDS: dict[str, type[Connection]] = {
    shape.kind: shape for shape in (GiteaToken, GitHubToken, GitHubApp)
}


def forge_behind(kind: str) -> Literal["gitea", "github"]:
    return "gitea" if kind == GiteaToken.kind else "github"


def dump_connection(connection: Connection) -> str:
    """JSON that holds the secret, so store it encrypted."""
    return json.dumps(asdict(connection))


def load_connection(dumped: str) -> Connection:
    fields = json.loads(dumped)
    return _KINDS[fields["kind"]](**fields)
