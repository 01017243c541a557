"""The languages whose projects darner knows."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from darner.policy.files.languages import language_of
from darner.proof.commands import go, node, python
from darner.proof.commands.folder import Folder
from darner.proof.commands.found import Found


@dataclass(frozen=True)
class Ecosystem:
    name: Literal["python", "node", "go"]
    language: str
    manifests: tuple[str, ...]
    programs: str
    is_project: Callable[[Folder], bool]
    detect: Callable[[Folder], Found]

    def is_run_by(self, command: str) -> bool:
        return bool(re.search(rf"(?:^|[\s;&|('\"]|bin/)(?:{self.programs})(?:$|[\s;)])", command))


ECOSYSTEMS = (
    Ecosystem(
        "python",
        "python",
        ("pyproject.toml", "setup.py", "Pipfile", "requirements.txt", "requirements/base.txt"),
        r"python[\d.]*|pip3?|uvx?|poetry|pipenv|pdm|hatch|tox|nox|pytest|ruff|flake8|mypy"
        r"|django-admin|\./manage\.py",
        python.is_project,
        python.detect,
    ),
    Ecosystem(
        "node",
        "javascript",
        ("package.json",),
        r"node|npm|npx|pnpm|yarn|corepack|jest|vitest|mocha|tape|tap|ava|nyc|c8|tsc|tsx|eslint",
        node.is_project,
        node.detect,
    ),
    Ecosystem("go", "go", ("go.mod",), r"go|gotestsum", go.is_project, go.detect),
)


def ecosystem_of(path: str) -> Ecosystem | None:
    return next((each for each in ECOSYSTEMS if each.language == language_of(path)), None)
