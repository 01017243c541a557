"""Reads the system's and the user's settings files of each package manager, later ones winning."""

import configparser
import re
import shutil
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import yaml

from darner.sandbox.interface import SandboxError


class SettingsFiles:
    def __init__(self, environ: Mapping[str, str], system: Path) -> None:
        self._environ = environ
        self._system = system
        self.home = Path(environ.get("HOME") or Path.home())
        self._config = self._named("XDG_CONFIG_HOME", self.home / ".config")
        self._macos_config = self.home / "Library/Application Support"

    def pip(self) -> dict[str, str]:
        """As the variables that mean the same."""
        shared = self._environ.get("XDG_CONFIG_DIRS") or "/etc/xdg"
        files = [
            *(self._system / folder.lstrip("/") / "pip/pip.conf" for folder in shared.split(":")),
            self._system / "etc/pip.conf",
            *(self.home / ".pip/pip.conf", self._macos_config / "pip/pip.conf"),
            self._config / "pip/pip.conf",
        ]
        if chosen := self._environ.get("PIP_CONFIG_FILE"):
            files = [] if chosen == "/dev/null" else [*files, Path(chosen)]
        return self._merge(_parse_pip, *files)

    def uv(self) -> dict[str, Any]:
        user = self._named("UV_CONFIG_FILE", self._config / "uv/uv.toml")
        return self._merge(tomllib.loads, self._system / "etc/uv/uv.toml", user)

    def poetry(self, name: str) -> dict[str, Any]:
        folders = (self._macos_config / "pypoetry", self._config / "pypoetry")
        chosen = self._named("POETRY_CONFIG_DIR", folders[-1])
        return self._merge(tomllib.loads, *(f / f"{name}.toml" for f in (*folders, chosen)))

    def npm(self) -> dict[str, str]:
        """With Yarn 1's and pnpm's files, which hold the same settings."""
        variables = {
            name[len("npm_config_") :]: value
            for name, value in self._environ.items()
            if name.lower().startswith("npm_config_")
        }
        given = {
            name if name.startswith("//") else re.sub("(?<!^)_", "-", name.lower()): value
            for name, value in variables.items()
        }
        node = Path(shutil.which("node", path=self._environ.get("PATH", "")) or "/usr/bin/node")
        files = self._merge(
            _parse_lines,
            self._system / "etc/npmrc",
            self._system / node.resolve().parent.parent.relative_to("/") / "etc/npmrc",
            *([Path(given["globalconfig"])] if "globalconfig" in given else []),
            *(self.home / ".yarnrc", self._config / "pnpm/rc"),
            Path(given.get("userconfig") or self.home / ".npmrc"),
            expand=True,
        )
        return {**files, **given}

    def yarn(self) -> dict[str, Any]:
        return self._merge(yaml.safe_load, self.home / ".yarnrc.yml", expand=True)

    def go(self) -> dict[str, str]:
        chosen = self._named("GOENV", self._config / "go/env")
        return self._merge(_parse_lines, self._macos_config / "go/env", chosen)

    def netrc(self) -> dict[str, dict[str, str]]:
        return self._merge(_parse_netrc, self._named("NETRC", self.home / ".netrc"))

    def _named(self, variable: str, usual: Path) -> Path:
        return Path(self._environ.get(variable) or usual)

    def _merge(
        self, parse: Callable[[str], Any], *files: Path, expand: bool = False
    ) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        for path in files:
            try:
                text = path.read_text(encoding="utf-8-sig", errors="replace")
                merged.update(parse(self._expanded(text) if expand else text) or {})
            except OSError:
                continue
            except (ValueError, TypeError, configparser.Error, yaml.YAMLError):
                # The parser's own message quotes the file, which may hold a password.
                raise SandboxError(f"{path} is malformed, so set-up cannot use it.") from None
        return merged

    def _expanded(self, text: str) -> str:
        variable = r"\$\{(\w+)(?::?-([^}$]*)|\?)?\}"
        return re.sub(variable, lambda found: self._environ.get(found[1], found[2] or ""), text)


def _parse_pip(text: str) -> dict[str, str]:
    parser = configparser.RawConfigParser(strict=False)
    parser.read_string(text)
    return {
        f"PIP_{key.upper().replace('-', '_')}": " ".join(value.split())
        for section in ("global", "install")
        if parser.has_section(section)
        for key, value in parser.items(section)
    }


def _parse_netrc(text: str) -> dict[str, dict[str, str]]:
    """Values keep their quotes. The standard library's reader fails on a byte-order mark."""
    text = "\n".join(line for line in text.splitlines() if not line.lstrip().startswith("#"))
    machines: dict[str, dict[str, str]] = {}
    entry: dict[str, str] = {}
    for key, value in re.findall(r'(machine|login|password)\s+("[^"\n]*"|\S+)|\S+', text):
        if key == "machine":
            entry = machines.setdefault(value.lower(), {})
        elif key:
            entry.setdefault(key, value)
    return machines


def _parse_lines(text: str) -> dict[str, str]:
    """`key=value`, or Yarn's `key "value"`."""
    lines = (re.split(r"\s[#;]", line)[0].strip() for line in text.splitlines())
    found = (re.match(r"([^#;=\s][^=\s]*)\s*[=\s](.*)", line) for line in lines)
    return {pair[1].strip('"'): pair[2].strip().strip("\"'") for pair in found if pair}
