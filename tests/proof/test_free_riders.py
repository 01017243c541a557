import pytest

from darner.proof.free_riders import reversals
from tests.kit.patches import patch_and_tree


@pytest.mark.parametrize(
    ("path", "old", "new", "is_tried"),
    [
        ("a.py", "def f():\n    pass\n", 'def f():\n    """One.\n    Two."""\n    pass\n', False),
        ("a.py", "import os\nx = 1\n", "x = 1\n", False),
        ("a.py", "x = 1\n", "# Why.\nx = 1\n", False),
        ("a.js", "f()\n", "/**\n * Why.\n */\nf()\n", False),
        ("a.d.ts", "", "export const a: number\n", False),
        ("a.py", "x = 1\n", "import os\nx = 1\n", True),
        ("a.py", "x = (1\n)\n", "x = (1\n    * 2\n)\n", True),
        ("a.py", "x = (1\n    // 2\n)\n", "x = (1\n)\n", True),
        ("a.js", "class A {\n}\n", "class A {\n  #rate = 2\n}\n", True),
    ],
)
def test_only_hunks_that_can_change_behaviour_are_undone(path, old, new, is_tried):
    patch, _ = patch_and_tree({path: old, "fix.py": "a\n"}, {path: new, "fix.py": "b\n"})
    assert {each.path for each in reversals(patch, patch)} == (
        {path, "fix.py"} if is_tried else set()
    )
