"""The instance's forge accounts, and people's logins on those forges."""

from contextlib import ExitStack
from typing import Annotated, Literal, Self

from fastapi import APIRouter
from pydantic import AfterValidator, Field, model_validator
from sqlalchemy import Connection

from darner.delivery.merging.advancing import leaving_the_queue
from darner.forges import connections
from darner.forges.addresses import GITHUB, server_address
from darner.projects.access import require_operator
from darner.projects.fields import Moment, Uuid
from darner.projects.forge import accounts as forge_accounts
from darner.projects.forge import clients as forge_clients
from darner.projects.forge import logins as forge_logins
from darner.projects.forge.apps import begin_app
from darner.projects.forge.linking import projects_on
from darner.projects.forge.logins import Login
from darner.projects.merging import projects_through, wake_merges
from darner.server.api.context import TheCaller, TheInstance
from darner.server.api.shapes import Answer, Body, WholeList

router = APIRouter(tags=["forges"])


def _server(url: str) -> str:
    if server := server_address(url):
        return server
    raise ValueError("write it as https://HOST")


Server = Annotated[str, Field(max_length=500), AfterValidator(_server)]
ForgeName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.-]{0,99}$")]


class NewAccount(Body):
    """A token, or for GitHub an App's id and private key."""

    forge: Literal["gitea", "github"]
    url: Server
    token: str | None = Field(default=None, pattern=r"^[!-~]{8,1000}$")
    app_id: ForgeName | None = None
    private_key: str | None = Field(default=None, max_length=20_000, pattern=r"^[ -~\r\n]+$")

    @model_validator(mode="after")
    def _has_one_credential(self) -> Self:
        given = [part is not None for part in (self.token, self.app_id, self.private_key)]
        if given == [True, False, False] or (
            given == [False, True, True] and self.forge == "github"
        ):
            return self
        raise ValueError("give a token, or for GitHub an app_id and a private_key")

    def credential(self) -> connections.Connection:
        if self.app_id and self.private_key:
            return connections.GitHubApp(self.url, self.app_id, self.private_key)
        kind = connections.GiteaToken if self.forge == "gitea" else connections.GitHubToken
        return kind(self.url, self.token or "")


class ProjectOnForge(Answer):
    id: Uuid
    name: str
    url: str


class ForgeAccount(Answer):
    id: Uuid
    kind: Literal["gitea_token", "github_token", "github_app"]
    url: str
    login: str
    created_at: Moment
    signs_people_in: bool = Field(description="Whether its OAuth client is the one in use.")
    projects: list[ProjectOnForge]
    unlinked_projects: list[ProjectOnForge] = Field(
        description="Those on this forge that have no account. Connect each again to link it."
    )


class AddedAccount(ForgeAccount):
    webhook_url: str
    webhook_secret: str


class NewApp(Body):
    url: Server = GITHUB
    organization: ForgeName | None = None
    name: str | None = Field(default=None, pattern=r"^[ -~]{1,34}$")


class AppLink(Answer):
    link: str
    expires_at: Moment


class SignInClient(Answer):
    callback_url: str = Field(description="The forge must have exactly this for the client.")


class LoginChange(Body):
    person: str = Field(min_length=1, max_length=200)
    url: Server
    login: ForgeName | None = Field(description="Null forgets it.")


@router.get("/forges")
def list_forges(instance: TheInstance, caller: TheCaller) -> WholeList[ForgeAccount]:
    require_operator(caller)
    with instance.database.read() as connection:
        accounts = forge_accounts.all_accounts(connection)
        return WholeList(data=[_shown(connection, account) for account in accounts])


@router.post("/forges", status_code=201)
def add_forge(instance: TheInstance, caller: TheCaller, new: NewAccount) -> AddedAccount:
    """The forge must accept the credential. One for a known login replaces the old."""
    require_operator(caller)
    account = forge_accounts.add_account(instance, new.credential(), caller)
    with instance.database.read() as connection:
        return AddedAccount(
            **dict(_shown(connection, account)),
            webhook_url=instance.url + forge_accounts.WEBHOOK_PATH,
            webhook_secret=instance.vault.open(account.sealed_webhook_secret),
        )


@router.delete("/forges/{account_id}", status_code=204)
def remove_forge(instance: TheInstance, caller: TheCaller, account_id: Uuid) -> None:
    require_operator(caller)
    with ExitStack() as leaving:
        for project_id in projects_through(instance, account_id):
            leaving.enter_context(leaving_the_queue(instance, project_id))
        with instance.database.write() as connection:
            forge_accounts.remove_account(connection, caller, account_id, instance.now())
            wake_merges(connection)


@router.put("/forges/{account_id}/client")
def set_forge_client(
    instance: TheInstance, caller: TheCaller, account_id: Uuid, new: forge_clients.NewClient
) -> SignInClient:
    """Lets people sign in with this forge. An App made from darner's manifest has one already."""
    require_operator(caller)
    with instance.database.write() as connection:
        forge_clients.save_client(instance, connection, caller, account_id, new)
    return SignInClient(callback_url=instance.url + forge_clients.CALLBACK_PATH)


@router.delete("/forges/{account_id}/client", status_code=204)
def clear_forge_client(instance: TheInstance, caller: TheCaller, account_id: Uuid) -> None:
    require_operator(caller)
    with instance.database.write() as connection:
        forge_clients.remove_client(connection, caller, account_id, instance.now())


@router.post("/forge-apps", status_code=201)
def create_github_app(instance: TheInstance, caller: TheCaller, new: NewApp) -> AppLink:
    """A link to open in a browser that is signed in to GitHub. It works once."""
    link, expires_at = begin_app(instance, caller, new.url, new.organization, new.name)
    return AppLink(link=link, expires_at=expires_at)


@router.get("/forge-logins")
def list_forge_logins(instance: TheInstance, caller: TheCaller) -> WholeList[Login]:
    require_operator(caller)
    with instance.database.read() as connection:
        return WholeList(data=[*forge_logins.all_logins(connection)])


@router.put("/forge-logins")
def record_forge_login(
    instance: TheInstance, caller: TheCaller, new: LoginChange
) -> WholeList[Login]:
    """Says who a person is on a forge, for the changes that need push access."""
    with instance.database.write() as connection:
        forge_logins.change_login(
            connection, caller, new.person, new.url, new.login, instance.now()
        )
        return WholeList(data=[*forge_logins.all_logins(connection)])


def _shown(connection: Connection, account: forge_accounts.Account) -> ForgeAccount:
    linked, unlinked = projects_on(connection, account)
    signs_in = account.id in [one.account_id for one in forge_clients.sign_in_forges(connection)]
    more = {"projects": linked, "unlinked_projects": unlinked, "signs_people_in": signs_in}
    return ForgeAccount.model_validate(vars(account) | more)
