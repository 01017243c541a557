from contextlib import nullcontext

import pytest
from cryptography.fernet import Fernet
from pydantic import SecretStr

from darner.projects.configuration import read_configuration
from darner.projects.instance import open_instance
from darner.records.problem import Problem


def test_a_key_that_does_not_fit_the_database_is_refused(any_instance):
    wrong = {"secret_key": SecretStr(Fernet.generate_key().decode())}
    with pytest.raises(Problem, match="not the one that this database was written with"):
        open_instance(any_instance.configuration.model_copy(update=wrong))


def test_a_lost_key_is_not_replaced_by_a_new_one(any_instance):
    file = any_instance.configuration.home / "secret.key"
    key = file.read_text()
    file.unlink()
    with pytest.raises(Problem, match=r"secret\.key is missing"):
        open_instance(any_instance.configuration)
    assert not file.exists()
    given = any_instance.configuration.model_copy(update={"secret_key": SecretStr(key)})
    reopened = open_instance(given)
    reopened.database.close()
    assert reopened.vault.open(any_instance.vault.seal("words")) == "words"


def test_only_a_folder_that_served_from_postgresql_needs_its_address(any_instance):
    home = any_instance.configuration.home
    refusal = pytest.raises(Problem, match="DARNER_DATABASE_URL is not set")
    with nullcontext() if any_instance.database.is_sqlite else refusal:
        read_configuration(home, home)


def test_a_short_token_is_measured_in_characters(tmp_path, monkeypatch):
    monkeypatch.setenv("DARNER_METRICS_TOKEN", "short")
    with pytest.raises(Problem, match=r"METRICS_TOKEN is not valid: .* at least 16 characters"):
        read_configuration(tmp_path, tmp_path)
