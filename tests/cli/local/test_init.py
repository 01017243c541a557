import re

from darner.cli.local.checkout import Checkout
from darner.cli.option_groups import Commands
from tests.kit.command import darner
from tests.kit.repos import make_repo

API = {"requirements.txt": "psycopg\npytest\n", "test_a.py": "def test_a(): pass\n"}
MONOREPO = {
    **{f"services/api/{path}": text for path, text in API.items()},
    "services/api/conftest.py": 'URL = "postgresql://shop@localhost/orders"',
    "web/package.json": '{"scripts": {"test": "xo && ava"}}',
    "web/test.js": "",
}


def opened(repo, **flags):
    return Checkout(repo, Commands(**flags))


def test_init_says_what_it_found_and_what_to_run_next(tmp_path):
    repo = make_repo(tmp_path, API)
    done = darner("init", cwd=repo)
    assert done.code == 0
    assert "test      python -m pytest" in done.out
    assert done.out.endswith("darner doctor\n")
    assert '\ntest = "python -m pytest"\n' in (repo / "darner.toml").read_text()


def test_the_written_file_means_what_was_detected(tmp_path):
    repo = make_repo(tmp_path, MONOREPO)
    detected = opened(repo).resources()
    listed = darner("init", "--repo", repo / "web", "--json").json["resources"]
    assert [(each["name"], each["lint"]) for each in listed] == [
        ("services/api", []),
        ("web", ["xo"]),
    ]
    assert "createdb" in (repo / "darner.toml").read_text()
    assert opened(repo).resources() == detected


def test_a_doubtful_service_works_once_it_is_uncommented(tmp_path):
    repo = make_repo(tmp_path, API)
    darner("init", cwd=repo)
    assert opened(repo).resource_of("a.py").services is None
    before, after = (repo / "darner.toml").read_text().split("uncomment these:")
    (repo / "darner.toml").write_text(before + re.sub(r"(?m)^# ", "", after))
    resource = opened(repo).resource_of("a.py")
    assert "initdb" in resource.services
    assert resource.env == {"DATABASE_URL": "postgresql://postgres@127.0.0.1:5432/test"}


def test_an_existing_file_is_replaced_only_by_force(tmp_path):
    repo = make_repo(tmp_path, {**API, "darner.toml": "mine"})
    refused = darner("init", cwd=repo)
    assert (refused.code, refused.out) == (2, "")
    assert "--force" in refused.err
    assert (repo / "darner.toml").read_text() == "mine"
    assert darner("init", "--force", cwd=repo).code == 0
    assert "pytest" in (repo / "darner.toml").read_text()


def test_force_does_not_write_through_a_link(tmp_path):
    repo = make_repo(tmp_path / "repo", API)
    (tmp_path / "other").write_text("mine")
    (repo / "darner.toml").symlink_to(tmp_path / "other")
    assert darner("init", "--force", cwd=repo).code == 0
    assert (tmp_path / "other").read_text() == "mine"


def test_an_unknown_project_gets_a_file_to_fill_in(tmp_path):
    repo = make_repo(tmp_path, {"main.rs": ""})
    assert "no Python, Node or Go project" in darner("init", cwd=repo).out
    assert opened(repo).resource_of("main.rs").test == ()


def test_outside_a_repository_nothing_is_written(tmp_path):
    done = darner("init", "--repo", tmp_path)
    assert (done.code, list(tmp_path.iterdir())) == (2, [])
    assert "not in a git repository" in done.err


def test_the_working_trees_file_wins_over_the_commits(tmp_path):
    repo = make_repo(tmp_path, {**API, "darner.toml": 'test = "committed"'})
    (repo / "darner.toml").write_text('test = "edited"')
    assert opened(repo).resource_of("a.py").test == ("edited",)
    assert opened(repo, test=["typed"]).resource_of("a.py").test == ("typed",)
    (repo / "darner.toml").unlink()
    assert opened(repo).resource_of("a.py").test == ("committed",)
