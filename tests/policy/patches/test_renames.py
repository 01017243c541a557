import pytest

from darner.policy.patches.renames import beyond_renames, renames_behind
from darner.records.build import BuildError, Rename
from darner.records.patch import Change, Patch

ERROR = BuildError("Property 'price' does not exist on type 'Item'.", "total.ts", 1)
RENAME = Rename("price", "cents")
CODE = "const sum = item.price + tax;\nsave(sum);\nreturn { price: item.price };\n"


def change(before, after, path="total.ts"):
    return Change(path, before.encode(), after.encode())


def test_a_rename_counts_when_the_compiler_names_the_old_name():
    changes = [change("price: number\nweight: number\n", "cents: number\ngrams: number\n")]
    assert renames_behind(ERROR, changes) == (RENAME,)
    assert renames_behind(BuildError(ERROR.title, "total.ts", by_compiler=False), changes) == ()


def test_a_name_that_became_two_was_not_renamed():
    changes = [change("a.price\n", "a.cents\n"), change("b.price\n", "b.euros\n", "b.ts")]
    assert renames_behind(ERROR, changes) == ()


def test_finishing_the_rename_is_nothing_more():
    fix = change(CODE, CODE.replace("item.price", "item.cents"))
    assert [*beyond_renames(Patch.of([fix, change("a", "b", "README.md")]), [RENAME])] == []


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("item.price + tax", "tax", 1),
        ("item.price +", "0 +", 1),
        ("item.price +", "(item as Old).price +", 1),
        ("item.price +", "item.weight +", 1),
        ("item.price +", "item.cents -", 1),
        ("save(sum);\n", "", 2),
        ("save(sum);", "// save(sum);", 2),
        ("{ price: item.price }", "{ cents: item.cents }", 3),
    ],
)
def test_whatever_else_compiles_is_named(old, new, line):
    patch = Patch.of([change(CODE, CODE.replace(old, new))])
    assert [*beyond_renames(patch, [RENAME])] == [("total.ts", line)]


def test_undoing_the_rename_or_adding_an_empty_file_is_more():
    patch = Patch.of([change("cents: 1\n", "price: 1\n"), Change("types.ts", None, b"")])
    assert [*beyond_renames(patch, [RENAME])] == [("total.ts", 1), ("types.ts", 1)]
