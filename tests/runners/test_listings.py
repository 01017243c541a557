import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from darner.records.times import DAY
from darner.records.tree import MemoryTree, Mode
from darner.runners import listings
from darner.runners.listings import PIECE_BYTES, Listing, pieces_in
from darner.runners.shelves import open_shelf, remove_old_shelves
from darner.sandbox.interface import SandboxError


def send(tree, shelf):
    """The pieces that it took."""
    listing, sent = Listing(tree), []
    while lacking := shelf.take_offer(tree.id, list(listing.pages)):
        for bundle in listing.bundles(lacking):
            sent += pieces_in(bundle)
            shelf.keep(pieces_in(bundle))
    return sent


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    return open_shelf(tmp_path_factory.mktemp("trees"), 0)


@settings(max_examples=25)
@given(
    st.dictionaries(
        st.text("ab/é\n\udcff", min_size=1, max_size=4),
        st.tuples(st.binary(max_size=3), st.sampled_from(Mode)),
        max_size=6,
    )
)
def test_a_tree_arrives_as_it_was(shelf, files):
    tree = MemoryTree({p: c for p, (c, _) in files.items()}, {p: m for p, (_, m) in files.items()})
    send(tree, shelf)
    copy = shelf.tree(tree.id)
    assert {path: (copy.read(path), copy.mode(path)) for path in copy.paths} == files
    assert [*map(copy.size, files)] == [*map(tree.size, files)]
    assert copy.containing(["a"]) == tree.containing(["a"])


def test_the_next_commit_sends_its_new_file_and_one_page(shelf):
    files = {f"src/{n // 100}/{n}.py": f"N = {n}\n" for n in range(5000)}
    assert len(send(MemoryTree(files), shelf)) > 5000
    page, piece = send(MemoryTree({**files, "src/3/new.py": "NEW = 1\n"}), shelf)
    assert (piece, b"src/3/new.py" in page) == (b"NEW = 1\n", True)
    assert len(listings.files_on(page)) < 1500


def test_a_large_file_goes_in_pieces(shelf):
    tree = MemoryTree({"big": b"a" * PIECE_BYTES + b"b" * PIECE_BYTES + b"c"})
    assert max(map(len, send(tree, shelf))) == PIECE_BYTES
    assert shelf.tree(tree.id).read("big") == tree.read("big")


def test_a_runner_is_sent_nothing_but_the_tree():
    with pytest.raises(SandboxError, match="not in the job's tree"):
        list(Listing(MemoryTree({"a": "a"})).bundles([listings.digest_of(b"another")]))


@pytest.mark.parametrize("limit", ["MAX_FILES", "MAX_TREE_BYTES"])
def test_a_tree_past_a_limit_is_refused(monkeypatch, limit):
    monkeypatch.setattr(listings, limit, 1)
    with pytest.raises(SandboxError, match="takes a tree of up to"):
        Listing(MemoryTree({"a": "a", "b": "b"}))


def test_a_runner_forgets_a_tree_within_two_weeks(tmp_path):
    send(MemoryTree({"a": "a"}), open_shelf(tmp_path, 0))
    remove_old_shelves(tmp_path, 13 * DAY)
    assert list(tmp_path.glob("*/trees.db"))
    remove_old_shelves(tmp_path, 14 * DAY)
    assert list(tmp_path.iterdir()) == []
