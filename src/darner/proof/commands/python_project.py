"""What a Python project declares, whichever files it declares it in. No code of its is run."""

import ast
import re
import sys
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from darner.policy.files.manifests import value_at
from darner.proof.commands.folder import Folder, string, strings, table
from darner.proof.commands.workspaces import is_member
from darner.records.syntax import parse_python

_PLAIN_BACKENDS = ("setuptools", "hatchling", "flit_core", "poetry", "pdm", "uv_build")
_BUILD_STEP = re.compile(
    r"ext[_-]modules|cythonize|cmdclass|cffi_modules|rust_extensions|setuptools-rust|mypycify"
    r"|hooks\.(?!vcs\b)\w|tool\.poetry\.build|^build *=|force-include",
    re.M,
)


@dataclass(frozen=True)
class PythonProject:
    folder: Folder

    @cached_property
    def pyproject(self) -> dict[str, Any]:
        return self.folder.toml("pyproject.toml")

    @cached_property
    def setup_cfg(self) -> dict[str, Any]:
        return self.folder.ini("setup.cfg")

    @cached_property
    def setup_py(self) -> dict[str, Any]:
        """The arguments of `setup()` that are literals, or names bound to literals."""
        if (module := parse_python(self.folder.text("setup.py").encode())) is None:
            return {}
        bound = {
            node.targets[0].id: node.value
            for node in module.body
            if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name)
        }
        keywords = (node for node in ast.walk(module) if isinstance(node, ast.keyword))
        return {keyword.arg: _literal(keyword.value, bound) for keyword in keywords if keyword.arg}

    def tool(self, *keys: str) -> dict[str, Any]:
        return table(self.pyproject, "tool", *keys)

    @property
    def is_installable(self) -> bool:
        """Without a word on building, `[project]` is an application's list of dependencies."""
        described = "project" in self.pyproject or self.tool("poetry") or self.tool("flit")
        built = "build-system" in self.pyproject or self.tool("setuptools")
        by_setup_cfg = "metadata" in self.setup_cfg and self.folder.has("pyproject.toml")
        return bool(described and built) or by_setup_cfg or "setup" in self.folder.text("setup.py")

    @property
    def builds_sources(self) -> bool:
        """Whether even an editable install compiles or generates something from the sources."""
        backend = string(self.pyproject, "build-system", "build-backend") or "setuptools"
        text = self.folder.text("pyproject.toml") + self.folder.text("setup.py")
        return not backend.startswith(_PLAIN_BACKENDS) or bool(_BUILD_STEP.search(text))

    @property
    def dependencies(self) -> list[str]:
        return [
            *strings(self.pyproject, "project", "dependencies"),
            *self.tool("poetry", "dependencies"),
            *strings(self.setup_cfg, "options", "install_requires"),
            *strings(self.setup_py, "install_requires"),
        ]

    @property
    def extras(self) -> dict[str, list[str]]:
        tables = (
            table(self.setup_py, "extras_require"),
            table(self.setup_cfg, "options.extras_require"),
            self.tool("poetry", "extras"),
            table(self.pyproject, "project", "optional-dependencies"),
        )
        return {name: strings(extras, name) for extras in tables for name in extras}

    @property
    def groups(self) -> dict[str, list[str]]:
        """Dependency groups, each with the groups that it includes."""
        groups = table(self.pyproject, "dependency-groups")
        return {name: _group(groups, name) for name in groups}

    @property
    def uv_workspace(self) -> "PythonProject":
        """The top of the uv workspace that this project belongs to, or else itself."""
        for above in list(self.folder.upwards())[1:]:
            workspace = PythonProject(above).tool("uv", "workspace")
            globs = [*strings(workspace, "members")]
            globs += [f"!{glob}" for glob in strings(workspace, "exclude")]
            if is_member(above.way_to(self.folder), globs):
                return PythonProject(above)
        return self

    @property
    def path_dependencies(self) -> dict[str, bool]:
        """Folders that uv, Poetry or Pipenv install beside it, and whether each is editable."""
        pipfile = self.folder.toml("Pipfile")
        tables = [self.tool("uv", "sources"), self.tool("poetry", "dependencies")]
        tables += [table(group, "dependencies") for group in self.tool("poetry", "group").values()]
        tables += [table(pipfile, "packages"), table(pipfile, "dev-packages")]
        return {
            self.folder.path(path): bool(
                value_at(source, "editable") or value_at(source, "develop")
            )
            for sources in tables
            for source in sources.values()
            if (path := string(source, "path"))
        }

    @property
    def sources(self) -> Folder:
        """The folder that its packages are imported from."""
        declared = [
            string(self.tool("setuptools"), "package-dir", ""),
            *strings(self.tool("setuptools"), "packages", "find", "where"),
            string(self.setup_py, "package_dir", ""),
            string(self.setup_cfg, "options.packages.find", "where"),
        ]
        if name := next(filter(None, declared), None):
            return self.folder.enter(name.strip())
        src = self.folder.enter("src")
        tops = {name.split("/")[0].removesuffix(".py") for name in src.files if name[-3:] == ".py"}
        # Such a src/ is itself the package: on the import path it would hide Python's own modules.
        is_package = "__init__" in tops or tops & sys.stdlib_module_names
        return src if tops and not is_package else self.folder


def _literal(node: ast.expr, bound: dict[str, ast.expr], depth: int = 0) -> Any:
    match node:
        case ast.Constant(value):
            return value
        case ast.List(items) | ast.Tuple(items):
            return [item.value for item in items if isinstance(item, ast.Constant)]
        case ast.Name(name) if name in bound and depth < 3:
            return _literal(bound[name], bound, depth + 1)
        case ast.Dict(keys, values) if depth < 2:
            pairs = zip(keys, values, strict=True)
            return {
                str(key.value): _literal(value, bound, max(depth + 1, 2))
                for key, value in pairs
                if isinstance(key, ast.Constant)
            }
    return None


def _group(groups: dict[str, Any], name: str) -> list[str]:
    names = [name]
    for included in names:
        items = groups.get(included)
        for item in items if isinstance(items, list) else ():
            if (other := string(item, "include-group")) and other not in names:
                names.append(other)
    return [line for included in names for line in strings(groups, included)]
