import pytest

from darner.models.choice import ENDPOINT, ModelChoice
from darner.models.prices import find_price

LOCAL = "http://localhost:8000/v1"


def test_the_worst_case_is_at_the_price_of_writing_the_cache():
    price = find_price(ModelChoice("anthropic", "claude-haiku-4-5", LOCAL))
    assert price.of(100_000, 10_000) == pytest.approx(0.15)
    assert price.of(100_000, 0, cache_read=100_000) == pytest.approx(0.01)
    assert price.worst(100_000, 10_000) == pytest.approx(0.175)


@pytest.mark.parametrize("model", ["llama3:8b", "gpt-oss-20b", "deepseek-r1", "default"])
def test_a_model_that_anyone_can_host_has_no_price_on_an_unknown_server(model):
    assert find_price(ModelChoice(ENDPOINT, model, LOCAL)) is None


def test_a_known_host_is_priced_by_its_address():
    choice = ModelChoice(ENDPOINT, "openai/gpt-oss-20b", "https://api.groq.com/openai/v1")
    assert find_price(choice).provider == "groq"


def test_a_model_newer_than_the_table_has_no_price():
    assert find_price(ModelChoice("anthropic", "not-yet-released", LOCAL)) is None
