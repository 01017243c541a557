import pytest

from tests.kit.instances import make_issue, make_project


@pytest.mark.parametrize(
    ("model", "run", "day"),
    [
        ("openai:gpt-4o", "$2.00", "$20.00"),
        ("openai:homemade", "250,000 tokens", "2,500,000 tokens"),
    ],
)
def test_the_ceiling_is_in_the_unit_that_limits_the_model(terminal, monkeypatch, model, run, day):
    monkeypatch.setenv("DARNER_MODEL", model)
    monkeypatch.setenv("DARNER_MODEL_URL", "http://127.0.0.1:9/v1")
    make_issue(terminal.instance, make_project(terminal.instance))
    for said in (terminal("backlog").out, terminal("enable").err):
        assert f"at most {run}." in said
        assert f"at most {day} a day." in said
