import contextlib

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from darner.policy.files.documents import MAX_BYTES, MAX_DEPTH, Unreadable, load_documents


def refusal(text):
    with pytest.raises(Unreadable) as raised:
        load_documents(text.encode() if isinstance(text, str) else text)
    return raised.value


@pytest.mark.parametrize(
    ("text", "documents"),
    [
        ("", []),
        ("a: 1\n---\n- b\n", [{"a": 1}, ["b"]]),
        ("on: [yes, off, true, 'true', ~, 1.5]", [{"on": ["yes", "off", True, "true", None, 1.5]}]),
        ("[!!bool 'true', !!str true, !!null '']", [[True, "true", None]]),
        ("true: a\n7: b", [{"true": "a", "7": "b"}]),
        ("a: !Ref b\nc: !If [d, {e: f}]", [{"a": "b", "c": ["d", {"e": "f"}]}]),
        ("a: !!python/object/apply:os.getcwd []", [{"a": []}]),
        ("a: &x {b: 1}\nc: *x", [{"a": {"b": 1}, "c": {"b": 1}}]),
        ("a: &x k\n*x : 1", [{"a": "k", "k": 1}]),
        ("<<: [{a: 1, b: 1}, {b: 2, c: 2}]\na: 0", [{"a": 0, "b": 1, "c": 2}]),
        ("\ufeffa: é\r\n\r\nb: |\r\n  c\r\n", [{"a": "é", "b": "c\n"}]),
    ],
)
def test_documents_read_as_plain_values(text, documents):
    assert load_documents(text.encode()) == documents


def test_a_table_knows_where_each_key_stands():
    text = "# é\nname: é\njobs:\n  a: [1]\n  # last\nend: 1\n"
    [table] = load_documents(text.encode())
    place = table.places["jobs"]
    assert text[place.start : place.end] == "jobs:\n  a: [1]"
    assert (place.line, table["jobs"].line_of("a"), table["jobs"].places["a"].column) == (3, 4, 2)


@pytest.mark.parametrize(
    ("text", "words", "line"),
    [
        ("a: 1\nb: c: d\n", "not valid YAML", 2),
        (b"a: 1\nb: \xff\n", "not valid YAML", 2),
        ("a: !<%C0%80> b", "not valid YAML", 1),
        ("a: 1\nb: 2\na: 3\n", "'a' twice", 3),
        ("a:\n  b: {{ c }}\n", "as a key", 2),
        ("a: &x 1\nb: &x [*x]\n", "*x", 2),
        ("a: 1\n<<: b\n", "merges", 2),
    ],
)
def test_what_does_not_parse_is_refused_with_its_line(text, words, line):
    refused = refusal(text)
    assert words in refused.reason
    assert refused.line == line


def test_a_large_file_is_refused():
    assert "larger than" in refusal("#" * (MAX_BYTES + 1)).reason


@pytest.mark.parametrize("opening", ["[", "{a: ", "- ", "? "])
def test_deep_nesting_is_refused(opening):
    assert any(word in refusal(opening * 200_000).reason for word in ("deep", "depth"))


def test_the_depth_limit_is_exact_and_counts_through_aliases():
    assert load_documents(b"[" * MAX_DEPTH + b"]" * MAX_DEPTH)
    chain = "".join(f"- &a{n + 1} [*a{n}]\n" for n in range(MAX_DEPTH))
    assert "deep" in refusal("- &a0 x\n" + chain).reason


@pytest.mark.parametrize(("seed", "levels"), [("x", 30), ("x" * 100_000, 8)], ids=["many", "long"])
def test_aliases_that_multiply_are_refused(seed, levels):
    doubling = "".join(f"- &a{n + 1} [*a{n}, *a{n}]\n" for n in range(levels))
    assert "aliases" in refusal(f"- &a0 {seed}\n{doubling}").reason


words = st.text("abc :#-'\"\né", max_size=8)
values = st.recursive(
    st.none() | st.booleans() | st.integers(-999, 999) | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
)


@given(values, st.booleans())
def test_what_pyyaml_writes_reads_back(value, braces):
    assert load_documents(yaml.safe_dump(value, default_flow_style=braces).encode()) == [value]


@given(st.text("a&*!<[]{}:,-? |>%\n\"'#", max_size=30))
def test_no_text_raises_anything_but_unreadable(text):
    with contextlib.suppress(Unreadable):
        assert isinstance(load_documents(text.encode()), list)
