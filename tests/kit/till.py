"""A tiny repository with one bug, its production error, and patches for it."""

from darner.errors.mapping import map_error
from darner.errors.reading import events_in_text
from darner.records.resource import Resource

CART = """\
def quantity_of(item):
    return item["quantity"]


def total(items):
    return sum(item["price"] * quantity_of(item) for item in items)


def describe(items):
    return f"{len(items)} items"
"""

TESTS = """\
import unittest

from till.cart import describe, total


class CartTest(unittest.TestCase):
    def test_total(self):
        self.assertEqual(total([{"price": 3, "quantity": 2}]), 6)

    def test_describe(self):
        self.assertEqual(describe([]), "0 items")
"""

FILES = {
    "README.md": "An item without a quantity counts once.\n",
    "till/__init__.py": "",
    "till/cart.py": CART,
    "tests/__init__.py": "",
    "tests/test_cart.py": TESTS,
}

TRACEBACK = """\
Traceback (most recent call last):
  File "/srv/releases/41/till/cart.py", line 6, in total
    return sum(item["price"] * quantity_of(item) for item in items)
  File "/srv/releases/41/till/cart.py", line 2, in quantity_of
    return item["quantity"]
KeyError: 'quantity'
"""

UNITTEST = Resource("till", test=("python -m unittest discover -s tests -t .",))
PYTEST = Resource(
    "till", setup=("python -m pip install -q pytest==8.3.5",), test=("python -m pytest -q",)
)

BUG, MENDED = 'item["quantity"]', 'item.get("quantity", 1)'
FIXED_CART = CART.replace(BUG, MENDED)

NEW_TEST = """
    def test_no_quantity(self):
        self.assertEqual(total([{"price": 3}]), 3)
"""

GOOD_PATCH = {"till/cart.py": FIXED_CART, "tests/test_cart.py": TESTS + NEW_TEST}


def production_error(tree, text=TRACEBACK):
    return map_error(events_in_text(text)[-1], tree)


FIX_EDIT = {"path": "till/cart.py", "old": BUG, "new": MENDED}
TEST_EDIT = {"path": "tests/test_cart.py", "new": NEW_TEST}

DIAGNOSIS = {
    "title": "Count an item without a quantity once",
    "summary": "Totals crash on an item that has no quantity.",
    "root_cause": "quantity_of requires a key that the README calls optional.",
    "evidence": [{"path": "till/cart.py", "quote": 'return item["quantity"]'}],
    "confidence": "high",
    "category": "bug",
    "steps": ["Default the quantity to 1"],
}


def submit(*edits, **fields):
    return {"name": "submit", "arguments": {**DIAGNOSIS, "edits": list(edits), **fields}}


def report(*findings, **fields):
    return {"name": "report", "arguments": {"findings": list(findings), **fields}}
