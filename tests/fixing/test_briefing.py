from darner.fixing.briefing.opening import opening_message
from darner.fixing.guidance import Guidance
from darner.fixing.shelf import Shelf
from darner.records.task import Task
from darner.records.tree import MemoryTree
from tests.kit import till

FILLER = "".join(f"\n\ndef other_{n}():\n    return {n}\n" for n in range(3000))


def opening(files, trace=till.TRACEBACK):
    shelf = Shelf(MemoryTree(till.FILES | files), str)
    task = Task("error", till.production_error(shelf.tree, trace))

    def history(path, line):
        return [f"abc123 touched {path}:{line}"]

    return opening_message(
        task, shelf, Guidance(shelf), till.UNITTEST, history, script=None, head_is_newer=False
    )


def test_the_first_prompt_holds_what_code_can_find():
    text = opening(
        {
            "till/cart.py": till.CART + FILLER,
            "till/feed.py": 'def load(row):\n    return {"quantity": row[1]} if row[1] else {}\n',
            "till/AGENTS.md": "Prices are cents.",
            "tests/test_other.py": "def test_unrelated():\n    assert 1\n",
        }
    )
    assert "till/cart.py:2 quantity_of" in text
    assert "/srv/releases" not in text
    assert "def total(items):" in text
    assert "till/feed.py\n 2: return" in text
    assert "def test_total(self):" in text
    assert "Prices are cents." in text
    assert "abc123 touched till/cart.py:2" in text
    assert "other_7" not in text
    assert "test_unrelated" not in text


def test_a_function_that_the_failing_code_calls_is_shown_from_its_own_file():
    calling = till.CART.replace(":\n", ":\n    item = load(item)\n", 1)
    cart = f"from till.feed import load\n{calling}"
    text = opening(
        {"till/cart.py": cart, "till/feed.py": "def load(row):\n    return {}\n" + FILLER}
    )
    assert "@ till/feed.py:1-2\ndef load(row):" in text


def test_every_link_of_a_chain_is_shown():
    cause = till.TRACEBACK.replace("KeyError: 'quantity'", "OSError: first")
    joint = "\nDuring handling of the above exception, another exception occurred:\n\n"
    text = opening({}, cause + joint + till.TRACEBACK)
    assert text.index("OSError: first") < text.index("KeyError: 'quantity'")


def test_huge_inputs_make_a_prompt_of_bounded_size():
    head, *frames, _ = till.TRACEBACK.splitlines(keepends=True)
    trace = head + "".join(frames) * 2000 + "KeyError: " + "x " * 100_000 + "\n"
    cart = till.CART.replace("\n\n\ndef total", "\n" + "    pad = 1\n" * 5000 + "def total")
    assert (
        len(opening({"till/cart.py": cart, "tests/test_cart.py": till.TESTS + FILLER}, trace))
        < 20_000
    )
