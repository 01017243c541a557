import pytest
from fastapi.testclient import TestClient
from quotes.app import app


@pytest.fixture
def client():
    return TestClient(app, raise_server_exceptions=False)
