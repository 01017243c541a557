import json

import pytest

from darner.proof.commands.choice import choose_resources
from darner.proof.commands.settings import Settings, committed_settings
from darner.records.tree import MemoryTree


def package(**scripts):
    manifest = {"name": "web", "scripts": scripts, "devDependencies": {"typescript": "5"}}
    return {"package.json": json.dumps(manifest), "tsconfig.json": "{}"}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (package(build="vite build", typecheck="tsc"), ("npm run build", "npm run typecheck")),
        (package(), ("tsc --noEmit",)),
        ({"go.mod": "module shop\n"}, ("go build ./...",)),
        ({"requirements.txt": "flask\n"}, ()),
        (package(build="tsc") | {"darner.toml": 'build = "make"'}, ("make",)),
        (package(build="tsc") | {"darner.toml": "build = []"}, ()),
    ],
)
def test_the_build_is_what_the_repository_declares(files, expected):
    tree = MemoryTree(files)
    [resource] = choose_resources(tree, committed_settings(tree), Settings())
    assert resource.build == expected
