import pytest

from darner.proof.commands.detection import detect_projects
from darner.records.tree import MemoryTree

URL = 'URL = os.environ.get("TEST_DATABASE_URL", "postgresql+psycopg://shop:pw@db:5433/orders")'
CI = {".github/workflows/ci.yml": "services:\n  db:\n    image: postgres:16"}


def project(requirements, files):
    base = {"requirements.txt": requirements, "tests/test_a.py": "def test_a(): pass"}
    return detect_projects(MemoryTree({**base, **files}))[0]


def test_the_server_matches_the_address_that_the_tests_use():
    resource = project("psycopg[binary]", {"tests/conftest.py": URL}).resource
    assert resource.env == {"TEST_DATABASE_URL": "postgresql+psycopg://shop@127.0.0.1:5433/orders"}
    assert resource.services.endswith("createdb -h 127.0.0.1 -p 5433 -U shop orders")


def test_django_gets_the_role_of_its_settings():
    settings = '"ENGINE": "django.db.backends.postgresql",\n"USER": env("DB_USER", "shop"),\n'
    assert "-U shop" in project("psycopg2", {"shop/settings.py": settings}).resource.services


def test_both_servers_start_in_one_command():
    resource = project("asyncpg\nredis", {**CI, ".env.test": "REDIS_URL=redis://a:7000"}).resource
    assert "initdb" in resource.services
    assert "redis-server --port 7000" in resource.services
    assert resource.env.keys() == {"DATABASE_URL", "REDIS_URL"}


@pytest.mark.parametrize(
    ("requirements", "files"),
    [
        ("psycopg", {}),
        ("psycopg", {**CI, "tests/conftest.py": 'URL = "sqlite://"'}),
        ("psycopg\npytest-postgresql", CI),
        ("redis\nfakeredis", {"tests/conftest.py": "redis://localhost"}),
    ],
)
def test_a_client_that_the_tests_may_not_use_starts_nothing(requirements, files):
    found = project(requirements, files)
    assert (found.resource.services, found.resource.env) == (None, {})
    assert [service.certain for service in found.services] == [False]


def test_without_a_client_there_is_no_service():
    assert project("flask", CI).services == []
