"""Decides whether a fix is proved by a test or, with no tests to add to, by a script."""

import re
from pathlib import PurePosixPath

from darner.policy.languages import language_of
from darner.policy.tested_code import is_tested
from darner.records.resource import Resource
from darner.records.tree import Tree, read_text


def script_name(path: str | None, resource: Resource, tree: Tree) -> str | None:
    """None when the regression test joins the repository's own. `path` is the culprit."""
    if resource.test and (path is None or is_tested(path, tree)):
        return None
    language = language_of(path or "")
    if path and language == "javascript":
        return "darner_proof.mjs" if _is_module(path, tree) else "darner_proof.cjs"
    return "darner_proof.py" if language == "python" else "darner_proof.sh"


def _is_module(path: str, tree: Tree) -> bool:
    if path.endswith((".mjs", ".mts", ".cjs", ".cts")):
        return path[-3] == "m"
    manifests = (str(folder / "package.json") for folder in PurePosixPath(path).parents)
    nearest = next((manifest for manifest in manifests if manifest in tree.paths), None)
    return bool(nearest and re.search(r'"type"\s*:\s*"module"', read_text(tree, nearest)))
