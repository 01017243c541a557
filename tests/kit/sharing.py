"""What a process of darner's pays for once, and each test's own instance would pay for again."""

import functools
import os

import httpx
import pytest
from sqlalchemy import Engine, event


class _Statements(dict):
    """Compiled SQL, by the kind of dialect. SQLAlchemy would keep each engine's apart."""

    def get(self, key):
        return super().get((type(key[0]), *key[1:]))

    def __setitem__(self, key, compiled):
        super().__setitem__((type(key[0]), *key[1:]), compiled)


@pytest.fixture(autouse=True, scope="session")
def _compiled_statements():
    shared = _Statements()

    @event.listens_for(Engine, "engine_connect")
    def share(connection):
        connection.execution_options(compiled_cache=shared)


@pytest.fixture(autouse=True, scope="session")
def _certificate_authorities():
    load = functools.cache(lambda *_, **options: httpx.create_ssl_context(**options))

    def loaded(**options):
        return load(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"), **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("httpx._transports.default.create_ssl_context", loaded)
        yield
