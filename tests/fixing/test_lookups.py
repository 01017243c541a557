import pytest
from hypothesis import given
from hypothesis import strategies as st

from darner.fixing.lookups import read, search
from darner.fixing.outline import outline
from darner.fixing.shelf import Shelf
from darner.records.tree import MemoryTree, Mode

PYTHON = '''\
RATE = 2


class Cart:
    @property
    def total(self):
        text = """
at the margin
"""
        return RATE


def total():
    return 0
'''

SCRIPT = """\
const rate = 2;

export async function total(
  cart,
) {
  const each = (item) => {
    return item.price;
  };
}

class Cart {
  async add(item) {
    if (item) {
      this.items.push(item);
    }
  }
}

router.get('/cart', async (req, res) => {
  res.json({});
});
"""

FILES = {
    "shop/cart.py": PYTHON,
    "web/cart.js": SCRIPT,
    "long.txt": "line\n" * 1000,
    "tests/test_cart.py": "RATE\n",
    "node_modules/x/index.js": "RATE\n",
    "out": "/etc/passwd",
}
SHELF = Shelf(MemoryTree(FILES, {"out": Mode.SYMLINK}), str)


def spans(path):
    return [(d.name, d.lines[0], d.lines[-1]) for d in outline(path, FILES[path].encode())]


def test_an_outline_has_each_definition_with_its_lines():
    assert spans("shop/cart.py") == [
        ("RATE", 1, 1),
        ("Cart", 4, 10),
        ("total", 5, 10),
        ("total", 13, 14),
    ]
    assert spans("web/cart.js") == [
        ("rate", 1, 1),
        ("total", 3, 9),
        ("each", 6, 8),
        ("Cart", 11, 17),
        ("add", 12, 16),
        ("get", 19, 21),
    ]


@given(
    st.lists(st.sampled_from([*SCRIPT.split("\n"), *PYTHON.split("\n")])),
    st.sampled_from(["a.py", "a.js"]),
)
def test_an_outline_stays_inside_its_file(lines, path):
    for definition in outline(path, "\n".join(lines).encode()):
        assert 1 <= definition.lines[0] <= definition.lines[-1] <= len(lines)


@pytest.mark.parametrize(
    ("target", "start"),
    [
        ("shop/cart.py", "@ shop/cart.py:1-14\n"),
        ("./shop/cart.py:4-5", "@ shop/cart.py:4-5\nclass Cart:\n"),
        ("shop/cart.py:13-", "@ shop/cart.py:13-14\n"),
        ("shop/cart.py:Cart.total", "@ shop/cart.py:5-10\n"),
        ("shop/cart.py:900-901", "shop/cart.py has 14 lines."),
        ("shop/cart.py:other", "shop/cart.py defines no other."),
        ("add", "@ web/cart.js:12-16\n"),
        ("req", "search 'req':\nweb/cart.js\n 19: "),
        ("shop/", "shop/ holds cart.py"),
        ("cart.py", "cart.py was not found. Try shop/cart.py."),
        ("out", "out is a link to /etc/passwd."),
        ("../../etc/passwd", "../../etc/passwd was not found."),
    ],
)
def test_a_target_reads_as_the_tool_describes(target, start):
    assert read(SHELF, target, []).startswith(start)


def test_a_long_file_says_where_to_read_on():
    assert read(SHELF, "long.txt", []).endswith("line\n[read on from line 401]")


def test_a_search_lists_source_before_tests_and_leaves_out_vendored_code():
    found = [row.partition(":")[0] for row in search(SHELF, "RATE").split("\n")[1:]]
    assert found == ["shop/cart.py", " 1", " 10", "tests/test_cart.py", " 1"]
