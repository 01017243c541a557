"""The host's index, proxy and CA settings, as set-up gets them. No other setting is passed on."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import tomlkit
import yaml

from darner.sandbox.credentials import Credentials
from darner.sandbox.engine import HOME, Mount, holds_home, shown_at
from darner.sandbox.network import Destination
from darner.sandbox.settings_files import SettingsFiles

_VARIABLES = re.compile(
    r"PIP_((EXTRA_)?INDEX_URL|NO_INDEX|FIND_LINKS|TRUSTED_HOST|(CLIENT_)?CERT|(BUILD_)?CONSTRAINT"
    r"|(DEFAULT_)?TIMEOUT|RETRIES)"
    r"|UV_((DEFAULT_|EXTRA_)?INDEX(_\w+)?|FIND_LINKS|INSECURE_HOST|NATIVE_TLS|SYSTEM_CERTS"
    r"|(BUILD_)?CONSTRAINT|HTTP_TIMEOUT|PYTHON_INSTALL_MIRROR)"
    r"|POETRY_(HTTP_BASIC|REPOSITORIES|CERTIFICATES)_\w+"
    r"|YARN_(REGISTRY|NPM_(REGISTRY_SERVER|AUTH_TOKEN|AUTH_IDENT|ALWAYS_AUTH)|HTTPS_CA_FILE_PATH)"
    r"|COREPACK_(NPM_\w+|INTEGRITY_KEYS)"
    r"|GO(PROXY|SUMDB|PRIVATE|NOPROXY|NOSUMDB|INSECURE)"
    r"|SSL_(CERT_FILE|CERT_DIR|CLIENT_CERT)|(REQUESTS|CURL)_CA_BUNDLE|NODE_EXTRA_CA_CERTS"
    r"|GIT_SSL_CA(INFO|PATH)",
    re.ASCII,
)
_NPM_KEYS = re.compile(
    r"(@.+:)?registry|//.+|_auth\w*|_password|username|always-auth|ca|ca\[\]|cafile|strict-ssl"
    r"|nodedir|disturl|fetch-.+|audit|fund|(omit-lockfile-registry-resolved|replace-registry-host)"
)
_UV_KEYS = re.compile(
    r"(extra-)?index(-url|-strategy)?|no-index|find-links|allow-insecure-host|native-tls|pip"
)
_YARN_KEYS = re.compile(
    r"npm(Registr|Scopes|Auth|AlwaysAuth).*|httpsCaFilePath|caFilePath|unsafeHttpWhitelist"
)
_POETRY_KEYS = re.compile("repositories|certificates|http-basic")

_SECRET_NAME = re.compile(r"(password|token|_auth|auth_?ident)$", re.IGNORECASE)
_PATH_NAME = re.compile(r"cert|ca_?(file|bundle|info|path)|keyfile|links|constraint|index|url")
_URL = re.compile(r"https?://[^\s,|\"']+")
_LOCAL_PATH = re.compile(r"(?<![^\s,|=])(file://)?(~?/[^\s,|]*)")
# Go never sends `localhost` through a proxy, though it does send `localhost.`.
_GO_LOOPBACK = re.compile(r"(?<=[/@])(localhost|127\.0\.0\.1)(?=[:/,|]|$)")


@dataclass
class IndexSettings:
    """`files` go in set-up's home folder."""

    home: Path
    variables: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    upstreams: dict[str, str] = field(default_factory=dict)
    indexes: set[Destination] = field(default_factory=set)
    paths: set[Path] = field(default_factory=set)
    credentials: Credentials = field(default_factory=Credentials)

    @property
    def mounts(self) -> tuple[Mount, ...]:
        outermost = (path for path in sorted(self.paths) if self.paths.isdisjoint(path.parents))
        return tuple(Mount(path.resolve(), shown_at(path)) for path in outermost)

    def admit(self, name: str, value: Any) -> Any:
        """Note the hosts, secrets and paths in a setting, and return it as set-up gets it."""
        if isinstance(value, dict):
            return {key: self.admit(str(key), inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [self.admit(name, inner) for inner in value]
        if not isinstance(value, str):
            return value
        if _SECRET_NAME.search(name):
            self.credentials.add(value)
            return value
        self.credentials.add_from_addresses(value)
        for url in _URL.findall(value):
            with suppress(ValueError):
                parts = urlsplit(url)
                port = parts.port or (443 if parts.scheme == "https" else 80)
                self.indexes.add(Destination.of(parts.hostname or "", port))
        if _PATH_NAME.search(name.lower()) or name == "GOPROXY":
            return _LOCAL_PATH.sub(self._show, value)
        return value

    def _show(self, found: re.Match[str]) -> str:
        scheme, written = found[1] or "", found[2]
        path = Path(re.sub("^~", str(self.home), unquote(written) if scheme else written))
        if not path.exists() or holds_home(path):
            return found[0]
        self.paths.add(path)
        # The pages of a local index link to files beside it.
        if scheme and path.name == "simple" and not holds_home(path.parent):
            self.paths.add(path.parent)
        return scheme + shown_at(path).replace(" ", "%20")


def read_index_settings(environ: Mapping[str, str], system: Path = Path("/")) -> IndexSettings:
    """`system` is the folder that /etc and /usr lie in."""
    host = SettingsFiles(environ, system)
    settings = IndexSettings(host.home)
    pip, npm = host.pip(), host.npm()
    variables = {**pip, **host.go(), **environ}
    if "GOPROXY" in variables:
        variables["GOPROXY"] = _GO_LOOPBACK.sub("localhost.", variables["GOPROXY"])
    settings.variables = settings.admit("", _only(_VARIABLES, variables))
    settings.upstreams = _upstreams(variables, npm)

    uv = _only(_UV_KEYS, host.uv()) or _uv_from_pip(variables)
    if "pip" in uv:
        uv["pip"] = _only(_UV_KEYS, uv["pip"])
    npmrc = settings.admit("", _only(_NPM_KEYS, npm))
    yarn = {**_yarn_from_npm(npm), **_only(_YARN_KEYS, host.yarn())}
    poetry, logins = (_only(_POETRY_KEYS, host.poetry(name)) for name in ("config", "auth"))
    settings.files = {
        ".npmrc": "".join(f"{key}={value}\n" for key, value in npmrc.items()),
        ".yarnrc.yml": yaml.safe_dump(settings.admit("", yarn)),
        ".config/uv/uv.toml": tomlkit.dumps(settings.admit("", uv)),
        ".config/pypoetry/config.toml": tomlkit.dumps(settings.admit("", poetry)),
        ".config/pypoetry/auth.toml": tomlkit.dumps(settings.admit("", logins)),
        # pnpm would otherwise keep its store in the tree.
        ".config/pnpm/rc": f"store-dir={HOME}/.pnpm-store\n",
    }
    settings.files[".netrc"] = _index_logins(host.netrc(), settings)
    return settings


def _only(keys: re.Pattern[str], values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if keys.fullmatch(key)}


def _upstreams(variables: Mapping[str, str], npm: Mapping[str, str]) -> dict[str, str]:
    fallback = variables.get("PIP_PROXY") or npm.get("https-proxy") or npm.get("proxy")
    found = {
        scheme: variables.get(f"{scheme}_proxy") or variables.get(f"{scheme.upper()}_PROXY")
        for scheme in ("http", "https", "all", "no")
    }
    found["all"] = found["all"] or fallback
    return {scheme: url for scheme, url in found.items() if url}


def _uv_from_pip(variables: Mapping[str, str]) -> dict[str, Any]:
    """Local indexes are left out: uv would take any package that they hold from them alone."""
    if {"UV_INDEX", "UV_INDEX_URL", "UV_DEFAULT_INDEX"} & variables.keys():
        return {}
    found = {
        "index-url": variables.get("PIP_INDEX_URL"),
        "extra-index-url": _URL.findall(variables.get("PIP_EXTRA_INDEX_URL", "")),
        "allow-insecure-host": variables.get("PIP_TRUSTED_HOST", "").split(),
    }
    return {key: value for key, value in found.items() if value}


def _yarn_from_npm(npm: Mapping[str, str]) -> dict[str, Any]:
    """Yarn 2 and later do not read .npmrc."""
    return {"npmRegistryServer": npm["registry"]} if "registry" in npm else {}


def _index_logins(logins: Mapping[str, Mapping[str, str]], settings: IndexSettings) -> str:
    """The .netrc entries of the indexes. The others open things that set-up has no business in."""
    lines = []
    for host in sorted({index.host for index in settings.indexes} & logins.keys()):
        user, password = (logins[host].get(key, '""') for key in ("login", "password"))
        settings.credentials.add(password.strip('"'), user.strip('"'))
        lines.append(f"machine {host} login {user} password {password}\n")
    return "".join(lines)
