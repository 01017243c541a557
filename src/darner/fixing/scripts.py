"""Decides whether a fix is proved by a test or, with no tests to add to, by a script."""

from darner.policy.files.languages import language_of
from darner.policy.files.manifests import read_package
from darner.policy.files.paths import folders_above
from darner.policy.files.tested_code import is_tested
from darner.proof.workbench import SCRIPT_STEM
from darner.records.resource import Resource
from darner.records.tree import Tree


def needs_script(path: str | None, resource: Resource, tree: Tree) -> bool:
    """False when the regression test joins the repository's own. `path` is the culprit."""
    return not (resource.test and (path is None or is_tested(path, tree)))


def script_name(path: str | None, tree: Tree) -> str:
    """For a program in the culprit's language."""
    language = language_of(path or "")
    if path and language == "javascript":
        return SCRIPT_STEM + (".mjs" if _is_module(path, tree) else ".cjs")
    return SCRIPT_STEM + (".py" if language == "python" else ".sh")


def _is_module(path: str, tree: Tree) -> bool:
    if path.endswith((".mjs", ".mts", ".cjs", ".cts")):
        return path[-3] == "m"
    packages = (folder for folder in folders_above(path) if f"{folder}package.json" in tree.paths)
    return read_package(next(packages, ""), tree).get("type") == "module"
