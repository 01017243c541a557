"""Which model to use, from options and the environment."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from darner.records.problem import Problem

ENDPOINT = "endpoint"
# The demo's stand-in, which no option, variable or request can name. Its `url` is a file's.
RECORDING = "recording"


@dataclass(frozen=True)
class Provider:
    key_variables: tuple[str, ...]
    url_variable: str
    url: str
    default_model: str


# With several keys set, the first provider here is the default.
PROVIDERS = {
    "anthropic": Provider(
        ("ANTHROPIC_API_KEY",),
        "ANTHROPIC_BASE_URL",
        "https://api.anthropic.com",
        "claude-sonnet-5-6",
    ),
    "openai": Provider(
        ("OPENAI_API_KEY",), "OPENAI_BASE_URL", "https://api.openai.com/v1", "gpt-6.2-sol"
    ),
    "google": Provider(
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        "GOOGLE_GEMINI_BASE_URL",
        "https://generativelanguage.googleapis.com",
        "gemini-4-hydrogen",
    ),
}


@dataclass(frozen=True)
class ModelChoice:
    """`provider` is one of PROVIDERS, or ENDPOINT for any OpenAI-compatible chat endpoint."""

    provider: str
    model: str
    url: str
    key: str = field(default="", repr=False)

    @property
    def name(self) -> str:
        return f"{self.provider}:{self.model}" if self.provider in PROVIDERS else self.model


def model_variables(environ: Mapping[str, str]) -> list[str]:
    """Those that are set, of the variables that name a model."""
    keys = [name for provider in PROVIDERS.values() for name in provider.key_variables]
    names = ("DARNER_MODEL", "DARNER_MODEL_URL", *keys)
    return [name for name in names if _first_set(environ, name)]


def is_model_configured(environ: Mapping[str, str]) -> bool:
    return bool(model_variables(environ))


def model_at(provider: str, model: str | None, url: str | None) -> ModelChoice:
    """With no key. A provider has a usual model and address, and an endpoint has neither."""
    if provider != ENDPOINT:
        usual = PROVIDERS[provider]
        return ModelChoice(provider, model or usual.default_model, _base_url(url or usual.url))
    if not url:
        raise Problem("An endpoint needs its address.", "Give one like http://localhost:11434/v1.")
    return ModelChoice(ENDPOINT, model or "default", _base_url(url))


def choose_model(name: str | None, url: str | None, environ: Mapping[str, str]) -> ModelChoice:
    """Options win over the environment. A provider's key never goes to `url`."""
    usual_url = _first_set(environ, "DARNER_MODEL_URL")
    wanted = (name or "").strip() or _first_set(environ, "DARNER_MODEL")
    if address := url or usual_url:
        # A key that was set beside DARNER_MODEL_URL is for that server alone.
        same_server = not usual_url or _server(usual_url) == _server(address)
        key = _key(environ, "DARNER_MODEL_KEY") if same_server else ""
        model = wanted.removeprefix("openai:") or "default"
        return ModelChoice(ENDPOINT, model, _base_url(address), key)
    return _hosted(wanted or _default(environ), environ)


def _default(environ: Mapping[str, str]) -> str:
    for name, provider in PROVIDERS.items():
        if _first_set(environ, *provider.key_variables):
            return name
    raise Problem(
        "No model is configured.",
        "Set ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY, or give --model-url.",
    )


def _hosted(wanted: str, environ: Mapping[str, str]) -> ModelChoice:
    name, _, model = wanted.partition(":")
    if not (provider := PROVIDERS.get(name)):
        raise Problem(
            f"The model {wanted!r} names no provider that darner knows.",
            "Write anthropic:NAME, openai:NAME or google:NAME, or give --model-url.",
        )
    if not (key := _key(environ, *provider.key_variables)):
        raise Problem(f"{wanted} needs a key.", f"Set {provider.key_variables[0]}.")
    url = _first_set(environ, provider.url_variable) or provider.url
    return ModelChoice(name, model or provider.default_model, _base_url(url), key)


def _first_set(environ: Mapping[str, str], *names: str) -> str:
    return next(filter(None, (environ.get(name, "").strip() for name in names)), "")


def _key(environ: Mapping[str, str], *names: str) -> str:
    key = _first_set(environ, *names)
    if not (key.isascii() and key.isprintable()):
        raise Problem(f"{' or '.join(names)} holds a character that no key has.", "Copy it again.")
    return key


def _server(url: str) -> tuple[str, str, int | None]:
    """Errors never repeat the address, which may hold a password."""
    remedy = "Give one like http://localhost:11434/v1."
    try:
        parts = urlsplit(url.strip())
        port = parts.port
    except ValueError:
        raise Problem("The model's address is not a URL.", remedy) from None
    if parts.scheme not in ("http", "https") or not parts.hostname or not url.strip().isprintable():
        raise Problem("The model's address is not an http or https URL.", remedy)
    if "@" in parts.netloc or parts.query:
        raise Problem(
            "The model's address holds a user name or a query.",
            "Leave it out, and give any key on its own, as in DARNER_MODEL_KEY.",
        )
    return parts.scheme, parts.hostname, port


def _base_url(url: str) -> str:
    _server(url)
    return url.strip().rstrip("/").removesuffix("/chat/completions")
