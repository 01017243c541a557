from base64 import b64encode
from functools import partial
from http.server import SimpleHTTPRequestHandler

import pytest
from hypothesis import given
from hypothesis import strategies as st

from darner.projects.links import link_of
from darner.projects.locations import locate
from darner.projects.mirrors import fetch_repository, mirrored
from darner.projects.repositories import connect_repository, disconnect_repository
from darner.projects.resources import remove_resource, resources_of
from darner.projects.secrets import redactor_for
from darner.records.problem import Problem
from darner.records.refusals import Conflict, Forbidden
from tests.kit.instances import make_project
from tests.kit.loopback import Loopback
from tests.kit.repos import commit, git, make_repo

TOKEN = "plain words only"


@pytest.fixture
def origin(tmp_path):
    return make_repo(tmp_path / "shop", {"api/app.py": "", "web/index.js": ""})


@pytest.fixture
def private_url(origin):
    """The same repository over HTTP, for those who have the token."""

    class Guarded(SimpleHTTPRequestHandler):
        def do_GET(self):
            logins = [f"{user}:{TOKEN}".encode() for user in ("ana", "x-access-token")]
            if self.headers["Authorization"] in [f"Basic {b64encode(x).decode()}" for x in logins]:
                return super().do_GET()
            return self.send_error(403)

        def log_message(self, *_):
            pass

    git(origin, "update-server-info")
    with Loopback(partial(Guarded, directory=origin.parent)) as server:
        yield f"http://127.0.0.1:{server.server_port}/shop/.git"


def read(instance, what, project):
    with instance.database.read() as connection:
        return what(connection, project.id)


def test_a_link_is_fetched_and_takes_its_resources_from_darner_toml(any_instance, origin):
    instance, project = any_instance, make_project(any_instance)
    first = commit(origin, {"darner.toml": '[resources.api]\n[resources.web]\ntype = "frontend"'})
    link = connect_repository(instance, project.id, str(origin))
    assert link == read(instance, link_of, project) and link.production_branch == "main"
    found = read(instance, resources_of, project)
    assert [(one.name, one.type, one.root) for one in found] == [
        ("api", "service", "api"),
        ("shop", "service", ""),
        ("web", "frontend", "web"),
    ]
    with pytest.raises(Conflict), instance.database.write() as connection:
        remove_resource(connection, project.id, found[0].id, instance.now())
    second = commit(origin, {"api/app.py": "x = 1"})
    assert mirrored(instance, link).tip("main") == first
    assert fetch_repository(instance, link).tip("main") == second
    disconnect_repository(instance, project.id)
    assert mirrored(instance, link) is None and read(instance, link_of, project) is None


def test_a_links_id_changes_with_its_branch_or_root_and_its_identity_does_not(instance, origin):
    connect = partial(connect_repository, instance, make_project(instance).id)
    git(origin, "branch", "live")
    first, again = connect(str(origin)), connect(f"file://{origin}/")
    live, rooted = connect(str(origin), branch="live"), connect(str(origin), root="./api/")
    assert first.id == again.id and len({first.id, live.id, rooted.id}) == 3
    assert first.identity == rooted.identity
    assert (rooted.production_branch, rooted.root_directory) == ("live", "api")


@pytest.mark.parametrize(
    ("suffix", "options", "cause"),
    [
        ("/none", {}, "no access"),
        ("", {"branch": "none"}, "no branch none"),
        ("", {"root": "none"}, "no folder none"),
        ("", {"root": "../up"}, "not a folder"),
    ],
)
def test_a_link_that_does_not_work_is_not_saved(instance, origin, cache, suffix, options, cause):
    project = make_project(instance)
    with pytest.raises(Problem, match=cause):
        connect_repository(instance, project.id, f"{origin}{suffix}", **options)
    assert read(instance, link_of, project) is None
    assert not (cache / "mirrors" / project.id).exists()


def test_a_credential_opens_the_repository_and_is_kept_nowhere_in_plain(instance, private_url):
    project = make_project(instance)
    with pytest.raises(Problem, match="no access") as refusal:
        connect_repository(instance, project.id, private_url.replace("//", "//ana:wrong-word@"))
    assert "wrong-word" not in str(refusal.value)
    in_url = private_url.replace("//", f"//ana:{TOKEN.replace(' ', '%20')}@")
    for address, token in ((in_url, None), (private_url, TOKEN), (private_url, None)):
        link = connect_repository(instance, project.id, address, token=token, as_server=False)
        assert link.url == private_url
    assert TOKEN not in redactor_for(instance, project.id).text(f"saw {TOKEN} here")
    files = [*instance.configuration.home.iterdir(), *mirrored(instance, link).folder.rglob("*")]
    assert not [file for file in files if file.is_file() and TOKEN.encode() in file.read_bytes()]


@pytest.mark.parametrize("branch", [None, "main"])
def test_a_private_repository_with_no_credential_says_how_to_give_one(
    instance, origin, private_url, branch
):
    connect = partial(connect_repository, instance, make_project(instance).id, branch=branch)
    with pytest.raises(Problem, match=r"darner forge add.*--with-token"):
        connect(private_url)
    for address, token in ((private_url, "wrong-word"), (f"{origin}/none", None)):
        with pytest.raises(Problem, match="may read and write"):
            connect(address, token=token)


def test_a_stored_credential_goes_to_no_other_address(instance, private_url):
    project = make_project(instance)
    connect_repository(instance, project.id, private_url, token=TOKEN)
    with pytest.raises(Problem, match="no access"):
        connect_repository(instance, project.id, private_url.replace("/shop", "/./shop"))


def test_only_the_instances_owner_uses_the_servers_files_or_identity(instance, origin, private_url):
    project = make_project(instance)
    over_ssh = private_url.replace("http", "ssh")
    for address in (str(origin), f"file://{origin}", over_ssh, private_url):
        with pytest.raises(Forbidden):
            connect_repository(instance, project.id, address, as_server=False)
    with pytest.raises(Problem, match="only an http"):
        connect_repository(instance, project.id, str(origin), token=TOKEN, as_server=False)


def test_every_spelling_of_an_address_has_one_identity():
    spellings = (
        "https://forge.example/Acme/Shop.git",
        "HTTPS://ana:word@forge.example:443/acme/shop/",
        "git@forge.example:acme/shop.git",
        "ssh://git@forge.example/acme/shop",
    )
    assert len({locate(address).identity for address in spellings}) == 1
    assert locate("https://forge.example/acme/bank").identity != locate(spellings[0]).identity


@given(st.sampled_from(["https", "http", "ssh"]), st.text("ab/@:#?% \n", max_size=6))
def test_a_password_in_a_url_reaches_neither_the_link_nor_a_message(scheme, marks):
    try:
        shown = repr(locate(f"{scheme}://ana:{marks}sesame{marks}@forge.example/acme/shop"))
    except Problem as problem:
        shown = str(problem)
    assert "sesame" not in shown
