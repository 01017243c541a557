from darner.redaction.environment import secret_values
from tests.redaction.made_up import jumble


def test_secret_names_and_url_passwords_are_found():
    environ = {
        "ANTHROPIC_API_KEY": "key-of-the-model",
        "DARNER_MODEL_KEY": "local-key",
        "GITHUB_TOKEN": "token-0001",
        "STRIPE_KEY": jumble(24),
        "AWS_SECRET_ACCESS_KEY": "/" + jumble(39).capitalize(),
        "PGPASSWORD": "correcthorsebatterystaple",
        "DATABASE_URL": "postgres://app:open%20sesame@db/shop",
    }
    assert secret_values(environ) == [*list(environ.values())[:-1], "open%20sesame"]


def test_paths_switches_and_ordinary_words_are_left_out():
    environ = {
        "PWD": "/home/ada/My Shop",
        "OLDPWD": "/Users/ada/shop",
        "GOOGLE_APPLICATION_CREDENTIALS": "/Users/Ada/keys/service-1.json",
        "SSH_AUTH_SOCK": "/tmp/ssh-a1b2c3/agent.12",
        "API_TOKEN_FILE": "/run/secrets/token",
        "TOKENIZERS_PARALLELISM": "false",
        "USE_AUTH": "disabled",
        "POSTGRES_PASSWORD": "postgres",
        "REDIS_URL": "redis://:password@cache",
        "GIT_AUTHOR_NAME": "Ada Lovelace",
        "DESKTOP_SESSION": "ubuntu-wayland",
        "EMPTY_SECRET": "",
    }
    assert secret_values(environ) == []
