import pytest

from darner.fixing.scripts import script_name
from darner.records.tree import MemoryTree

MODULE = '{"type": "module"}'


@pytest.mark.parametrize(
    ("files", "ending"),
    [
        ({}, ".cjs"),
        ({"package.json": MODULE}, ".mjs"),
        ({"package.json": MODULE, "web/package.json": "{}"}, ".cjs"),
        ({"web/package.json": f'{{"publishConfig": {MODULE}}}'}, ".cjs"),
    ],
)
def test_a_script_is_a_module_when_the_nearest_package_is(files, ending):
    assert script_name("web/src/pay.js", MemoryTree(files)).endswith(ending)
