import pytest

from darner.models.choice import PROVIDERS, choose_model, is_model_configured
from darner.records.problem import Problem

LOCAL = "http://localhost:11434/v1"


@pytest.mark.parametrize(
    ("variable", "provider"),
    [
        ("ANTHROPIC_API_KEY", "anthropic"),
        ("OPENAI_API_KEY", "openai"),
        ("GEMINI_API_KEY", "google"),
        ("GOOGLE_API_KEY", "google"),
    ],
)
def test_the_key_that_is_set_picks_the_provider(variable, provider):
    environ = {"ANTHROPIC_API_KEY": " ", variable: "the-key\r\n"}
    choice = choose_model(None, None, environ)
    assert choice.name == f"{provider}:{PROVIDERS[provider].default_model}"
    assert (choice.key, choice.url) == ("the-key", PROVIDERS[provider].url)
    assert "the-key" not in repr(choice)
    assert is_model_configured(environ)


def test_an_option_wins_over_the_environment():
    environ = {"DARNER_MODEL": "anthropic:a", "ANTHROPIC_API_KEY": "k1", "OPENAI_API_KEY": "k2"}
    assert choose_model(None, None, environ).name == "anthropic:a"
    assert choose_model("openai:ft:b", None, environ).model == "ft:b"


@pytest.mark.parametrize(
    ("name", "model"), [("llama3:8b", "llama3:8b"), ("openai:qwen", "qwen"), (None, "default")]
)
def test_an_endpoint_needs_no_key_and_gets_no_providers(name, model):
    choice = choose_model(name, f"{LOCAL}/chat/completions/", {"OPENAI_API_KEY": "private"})
    assert (choice.name, choice.url, choice.key) == (model, LOCAL, "")


def test_an_endpoints_key_goes_only_to_the_server_it_was_set_for():
    environ = {"DARNER_MODEL_URL": LOCAL, "DARNER_MODEL_KEY": "k"}
    assert is_model_configured(environ)
    assert choose_model(None, None, environ).key == "k"
    assert choose_model(None, "http://localhost:8000/v1", environ).key == ""
    assert choose_model(None, "http://localhost:8000/v1", {"DARNER_MODEL_KEY": "k"}).key == "k"


@pytest.mark.parametrize(
    ("name", "url", "environ", "cause"),
    [
        (None, None, {}, "No model"),
        ("llama3:8b", None, {"OPENAI_API_KEY": "k"}, "no provider"),
        ("anthropic:a", None, {"OPENAI_API_KEY": "k"}, "ANTHROPIC_API_KEY"),
        (None, None, {"OPENAI_API_KEY": "“private”"}, "character"),
        (None, "localhost:8000", {}, "http"),
        (None, "http://localhost:port", {}, "not a URL"),
        (None, "http://bob:private@localhost/v1", {}, "DARNER_MODEL_KEY"),
        (None, "http://localhost/v1?key=private", {}, "DARNER_MODEL_KEY"),
    ],
)
def test_a_bad_choice_names_its_cause(name, url, environ, cause):
    with pytest.raises(Problem, match=cause) as caught:
        choose_model(name, url, environ)
    assert "private" not in str(caught.value)


def test_an_empty_key_configures_nothing():
    assert not is_model_configured({"OPENAI_API_KEY": "", "DARNER_MODEL_KEY": "k"})
