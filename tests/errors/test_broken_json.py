import pytest

from darner.errors.flaw import Unreadable
from darner.errors.formats.values import decode_json


def test_broken_json_of_several_lines_names_the_line():
    with pytest.raises(Unreadable, match=r"at column 8 .* on line 3$"):
        decode_json('{\n  "a": 1,\n  "b": nope\n}')
