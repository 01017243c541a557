"""Files that Next.js, Nuxt or Remix serves because of where they lie."""

from darner.policy.files.languages import SCRIPT_EXTENSIONS, language_of
from darner.policy.files.manifests import package_dependencies, read_package
from darner.policy.files.paths import folders_above, name_of, stem_of
from darner.records.tree import Tree

_PACKAGES = {
    "next": {"next"},
    "nuxt": {"nuxt", "nuxt3"},
    "remix": {"@remix-run/react", "@remix-run/node", "@remix-run/dev", "@react-router/dev"},
}


def is_route(path: str, tree: Tree) -> bool:
    """Whether the file lies under the `app/` or `pages/` folder of such a project."""
    for folder in folders_above(path):
        name = name_of(folder.removesuffix("/"))
        if name in ("app", "pages") and _frameworks(folder.removesuffix(f"{name}/"), tree):
            return True
    return False


def is_next_middleware(path: str, tree: Tree) -> bool:
    """Next.js 16 renamed `middleware` to `proxy`."""
    named = stem_of(path) in ("middleware", "_middleware", "proxy")
    if not named or language_of(path) != "javascript":
        return False
    return "next" in _frameworks(folders_above(path)[0], tree) or is_route(path, tree)


def _frameworks(folder: str, tree: Tree) -> set[str]:
    """Those of the project whose top, or whose `src/`, is this folder."""
    top = folder[:-4] if f"/{folder}".endswith("/src/") else folder
    installed = package_dependencies(read_package(top, tree))
    return {
        framework
        for framework, packages in _PACKAGES.items()
        if packages & installed
        or any(f"{top}{framework}.config.{ending}" in tree.paths for ending in SCRIPT_EXTENSIONS)
    }
