import pytest

from darner.proof.new_names import misses_one_of, new_names
from tests.kit.patches import patch_and_tree


@pytest.mark.parametrize(
    ("old", "new", "output", "misses"),
    [
        ("", "def safe(): pass", "AttributeError: module 'a.b' has no attribute 'safe'", True),
        ("", "SAFE = 1", "NameError: name 'SAFE' is not defined", True),
        ("", "class Safe: pass", "<module 'a'> does not have the attribute 'Safe'", True),
        ("", "export const safe = 1", "TypeError: (0 , _cart.safe) is not a function", True),
        (
            "module.exports = { a }",
            "module.exports = { a, Safe }",
            "Safe is not a constructor",
            True,
        ),
        ("def safe(): pass", "def safe(a): pass", "NameError: name 'safe' is not defined", False),
        ("", "return rows.map(f)", "TypeError: result.map is not a function", False),
        (
            "",
            "def safe(): pass",
            "AttributeError: 'NoneType' object has no attribute 'safe'",
            False,
        ),
    ],
)
def test_a_failure_may_be_only_for_want_of_a_name_that_the_fix_adds(old, new, output, misses):
    patch, _ = patch_and_tree({"cart": old}, {"cart": new})
    assert misses_one_of(new_names(patch), output) == misses
