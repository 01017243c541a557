import pytest

from darner.proof.parts import split
from tests.kit.patches import patch_and_tree


@pytest.mark.parametrize(
    ("path", "text", "is_support"),
    [
        ("books/factories.py", "import factory\n", True),
        ("src/user.factory.ts", "import { Factory } from 'fishery'\n", True),
        ("books/factory.py", "import flask\n", False),
        ("books/seed.py", "import factory\n", False),
    ],
)
def test_factories_of_test_data_go_in_with_the_tests(path, text, is_support):
    parts = split(*patch_and_tree({}, {path: text}))
    assert (parts.support if is_support else parts.source).paths == [path]
