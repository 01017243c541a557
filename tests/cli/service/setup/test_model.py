from tests.kit.browser import on_loopback
from tests.kit.command import darner
from tests.kit.instances import personal_token
from tests.kit.model_server import model_server
from tests.projects.test_model import KEY, READY


def test_a_model_is_set_with_a_key_from_stdin_and_cleared(instance):
    with on_loopback(instance) as served, model_server(lambda _: READY) as endpoint:
        env = {"DARNER_URL": served.url, "DARNER_TOKEN": personal_token(instance)}
        named = ("model", "set", "qwen3:32b", "--url", endpoint.url, "--with-key")
        done = darner(*named, stdin=f"{KEY}\r\n", env=env)
        assert endpoint.headers[0]["authorization"] == f"Bearer {KEY}"
        assert ("qwen3:32b" in done.out, "tokens limit it" in done.out) == (True, True)
        assert darner("model", "set", "qwen3:32b", env=env).code == 2
        assert darner("model", "clear", "--json", env=env).json["model"] is None
