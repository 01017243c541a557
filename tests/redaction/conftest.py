import pytest

from darner.redaction.redactor import Redactor


@pytest.fixture(scope="session")
def redactor(cache):
    redactor = Redactor(cache=cache)
    redactor.load()
    return redactor
