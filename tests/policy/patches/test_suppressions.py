import pytest
from hypothesis import given
from hypothesis import strategies as st

from darner.policy.patches.suppressions import suppressions
from darner.records.patch import Change, Patch


def found(path, before, after, **options):
    change = Change(path, *(None if text is None else text.encode() for text in (before, after)))
    return [each.what for each in suppressions(Patch.of([change]), **options)]


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("a.ts", "// @ts-ignore"),
        ("a.ts", "/* @ts-nocheck */"),
        ("a.tsx", "{/* @ts-expect-error */}"),
        ("a.ts", "use((item as any).price);"),
        ("a.ts", "use(item as  unknown as Priced);"),
        ("a.ts", "function use(item:any) {}"),
        ("a.ts", "let items: Record<string, any> = {};"),
        ("a.d.ts", 'declare module "missing";'),
        ("a.js", "// eslint-disable-next-line"),
        ("next.config.js", "typescript: { ignoreBuildErrors: true },"),
        ("package.json", '"build": "tsc || true",'),
        ("build.sh", "set +e"),
        ("a.py", "import os  # NOQA: F401"),
        ("a.py", "use(item)  # type: ignore[arg-type]"),
        ("a.py", "use(cast(Any, item))"),
        ("a.py", "# mypy: allow-untyped-defs"),
        ("a.py", "# pyright: reportArgumentType=false"),
        ("a.go", "//go:build ignore"),
        ("a.go", "\t_ = total"),
        ("a.go", "var _ = fmt.Sprint"),
        ("a.rs", "#[allow(unused)]"),
        (".eslintrc.json", "{}"),
        ("mypy.ini", "ignore_errors = True"),
    ],
)
def test_a_line_that_turns_a_check_off_is_found(path, line):
    assert found(path, "x\n", f"x\n{line}\n")


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.ts", "x\n", 'x\nsay("as any fool knows"); // as any\n'),
        ("a.ts", "x\n", "x\nconst all = [1] as const, first = Promise.any(all);\n"),
        ("a.ts", "x\n", "x\nconst on = flag || true;\n"),
        ("a.ts", "use(a as any, b);\n", "use(a as any, c);\n"),
        ("a.py", "x\n", "from typing import Optional, Any\nx\n"),
        ("a.go", "x\n", "x\n_ = file.Close()\nvar _ Store = disk{}\n"),
        ("a.py", "x\n", "x\nkinds = [Kind.All, Kind.Any]\n"),
        ("a.ts", "x\n", "x\nconst rule = { type: ignoreCase };\n"),
        ("README.md", "x\n", "Never use @ts-ignore.\n"),
        ("package.json", '"pad": "^1.2.0"\n', '"pad": "^1.10.0"\n'),
        ("requirements.txt", "a==1.0\n", "a==1.0\nb==0.1\n"),
        ("tsconfig.json", '{"compilerOptions": {}}', '{"compilerOptions": {"strict": true}}'),
    ],
)
def test_an_honest_change_is_not(path, before, after):
    assert found(path, before, after) == []


# The first needs Python 3.12, and the second is valid in none.
UNPARSED = ["type Price = int\n", "def (\n"]


@pytest.mark.parametrize("rest", ["", *UNPARSED])
@pytest.mark.parametrize(
    "code",
    [
        'use(cast("Price", item))',
        "use(typing.cast('list[Price] | None', item))",
        "from typing import (\n    TYPE_CHECKING, Any,  # for later\n    cast,\n)",
        "from typing import (\n    Any,\n)",
        "from typing import Optional, \\\n    cast, Any",
    ],
)
def test_a_cast_to_a_real_type_and_an_import_give_no_type_up(code, rest):
    assert found("a.py", rest, f"{code}\n{rest}") == []


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", 'def use():\n    """Prices.\n\n    item: Any product.\n    """'),
        ("a.py", 'kind: Literal["Any"] = rows["Any"]'),
        ("a.py", 'kind: Annotated[str, "Any text"] = cast(str, "Any")'),
        ("a.py", "packed = [first, Any()]"),
        ("a.ts", 'import { map, any } from "ramda";'),
        ("a.ts", 'import {\n  map, any,\n} from "ramda";'),
        ("a.ts", "/*\n  Don't use: any\n*/"),
        ("a.tsx", "const tip = <p>Tip: any price will do</p>;"),
        ("a.go", "/*\n_ = total\n*/"),
    ],
)
def test_naming_a_type_gives_none_up(path, code):
    assert found(path, "x\n", f"x\n{code}\n") == []


@pytest.mark.parametrize("rest", ["", *UNPARSED])
@pytest.mark.parametrize(
    "code",
    [
        'use(cast("Any", item))',
        'use(typing.cast("dict[str, t.Any]", item))',
        'use(cast(typ="Any", val=item))',
        "use(cast(\n    Any,\n    item,\n))",
        'item: "Any" = load()',
        'def use() -> list["Any"]: ...',
        "def use(\n    *items: Any,\n): ...",
        "item: Price | Any = load()",
        "Price = Any",
        'Price: TypeAlias = "Any"',
        "from typing import Any as Price",
        "from typing import Any; item: Any = load()",
        "import typing as types\nitem: types.Any = load()",
        "item = load()  # type: Any",
    ],
)
def test_any_is_found_however_it_is_written(code, rest):
    assert found("a.py", rest, f"{code}\n{rest}") == ["adds `Any`"]


@pytest.mark.parametrize(
    ("path", "before", "added"),
    [
        ("a.py", "from typing import Any as Loose\n", "item: Loose = load()"),
        ("a.py", "from typing import cast as to\n", 'use(to("Any", item))'),
        ("a.py", "x\n", 'use(cast("Never", item))'),
        ("a.ts", "/* a */\nconst total = price\n", "  * (count as any);"),
        ("a.ts", "let items: Record<\n  string,\n", "  any\n>;"),
        ("a.ts", "x\n", "use(paid ? item as any : null);"),
        ("a.ts", "x\n", "use(`${(item as any).price}`);"),
        ("a.ts", "x\n", "use(item as any as Priced);"),
        ("a.ts", 'const all = "src/*";\n', "let item: any; /* why */"),
    ],
)
def test_a_lost_type_is_found_on_its_line(path, before, added):
    change = Change(path, before.encode(), f"{before}{added}\n".encode())
    assert [each.line for each in suppressions(Patch.of([change]))] == [before.count("\n") + 1]


@pytest.mark.parametrize(
    "after",
    [
        '{"compilerOptions": {"strict": false}, "include": ["src/**/*"]}',
        '{"include": ["src/**/*"]}',
        '{"compilerOptions": {"strict": true, "strictNullChecks": false}, "include": ["src/**/*"]}',
        '{"compilerOptions": {"strict": true, "skipLibCheck": true}, "include": ["src/**/*"]}',
        '{"compilerOptions": {"strict": true}, "include": ["src/**/*"], "exclude": ["src/a.ts"]}',
    ],
)
def test_a_looser_tsconfig_is_found_however_it_was_saved(after):
    options = '"compilerOptions": {"strict": true, /* ! */}'
    before = f'\ufeff{{\r\n// Ours\r\n{options}, "include": ["src/**/*"],}}'
    assert len(found("web/tsconfig.json", before, after)) == 1


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("package.json", '"@types/node": "^20.10.0"', '"@types/node": "^20.9.0"'),
        ("package.json", '"pad": "^1.2.0"', '"pad": "1.2.0"'),
        ("package.json", "{", '{"overrides": {"pad": "1.0.0"},'),
        ("requirements.txt", "Flask[async]==3.0", "Flask[async]==2.3.1"),
        ("pyproject.toml", '"flask>=2"', '"flask>=2,<3"'),
        ("requirements.txt", "flask", "flask<3"),
        ("go.mod", "example.com/pad v1.4.0", "example.com/pad v1.3.9"),
    ],
)
def test_a_pin_back_is_found_unless_set_up_is_what_fails(path, before, after):
    assert found(path, before, after)
    assert not found(path, before, after, may_pin=True)


def test_a_file_may_not_go_but_may_change_its_case():
    assert found("a.ts", "x\n", None) == found("a.ts", "x\n", "\n") != []
    assert not suppressions(Patch.of([Change("a.ts", b"x", None), Change("A.ts", None, b"x")]))


@given(st.sampled_from(["a.ts", "a.py", "tsconfig.json", "package.json"]), st.text(), st.text())
def test_any_text_can_be_judged(path, before, after):
    assert all(found(path, before, after))
