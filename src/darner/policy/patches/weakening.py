"""Signs that a patch weakens the tests. They are leads for reviewers, who judge each one."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from darner.policy.files.code_lines import CodeLine, code_lines
from darner.policy.files.kinds import is_documentation
from darner.policy.files.languages import language_of
from darner.policy.files.tests import SNAPSHOTS, ChangedPaths, is_test, is_test_support
from darner.policy.patches.moves import follow_moves, moves
from darner.records.codes import Code
from darner.records.patch import Change, Patch
from darner.records.tree import Tree, decode


class SignKind(Code):
    TEST_REMOVED = (
        "test_removed",
        "A test was deleted or renamed.",
        "Check that another test covers what it did.",
    )
    SKIP_ADDED = (
        "skip_added",
        "A test is now skipped, cut short or expected to fail.",
        "Check that the fix did not break it.",
    )
    ASSERTION_CHANGED = (
        "assertion_changed",
        "An assertion, a test case or an expected result was removed or changed.",
        "Check that the old expectation was wrong.",
    )
    FOCUS_ADDED = ("focus_added", "A focus keeps other tests from running.", "Remove the focus.")


@dataclass(frozen=True)
class Sign:
    """`line` and `text` are the new file's for what was added, and the old one's otherwise."""

    kind: SignKind
    path: str
    line: int
    text: str


_TEST = re.compile(
    r"""
      (?:async\ )?def\ (?P<function>test\w*) | class\ (?P<group>Test\w*|\w+(?:Tests?|TestCase)\b)
    | func\ (?:\([^)]*\)\ )?(?P<go>(?:Test|Fuzz|Example)\w*)
    | (?:public\ )?(?:void|fun|function|fn)\ (?P<method>(?:test|should)\w*)
    | (?:await\ )?(?:[fx]?(?:it|test|describe|specify|context)(?:\.\w+)*|t\.Run|t\.test)[(\ ]\ ?
      (?P<title>(?P<quote>["'`])(?>(?:\\.|(?!(?P=quote)).)*))
    """,
    re.VERBOSE,
)
_SKIP = re.compile(
    r"""
      \b(?:mark|pytest|unittest)\.(?:skip|xfail|importorskip|expectedFailure)
    | ^@(?:skip|expectedFailure|Disabled|Ignore) | \b[sS]kipTest\b | \b__test__\ ?=\ ?False
    | \bcollect_ignore | \bpytest_(?:ignore_collect|collection_modifyitems)\b
    | \b(?:it|test|describe|suite|context|this|ctx|t)(?:\.\w+)?
      \.(?:skip|skipIf|runIf|todo|fixme|failing|fails)\b
    | (?<![\w.])x(?:it|test|describe|context|specify)\b | \b(?:skip|todo):\ ?(?:true|"")
    | \.Skip(?:f|Now)?\( | ^(?:skip|pending)(?:$|\(|\ "") | ^\#?\[[iI]gnore | \bmarkTestSkipped\b
    | ^return;?$
    """,
    re.VERBOSE,
)
_FOCUS = re.compile(
    r"""
      \b(?:it|test|describe|suite|context|bench)(?:\.\w+)?\.only\b | \bmark\.only\b
    | ^(?:fit|fdescribe|fcontext|FIt|FDescribe|FContext)(?:\(\ ?(?:""|`|$)|\ ""|\.each)
    | \b(?:only|focus):\ ?true | ,\ :focus\b
    """,
    re.VERBOSE,
)
_ASSERTION = re.compile(
    r"""
      (?<![a-zA-Z])[aA]ssert | \bexpect(?:[(.\ ]|TypeOf) | \.should\b | \b(?:raises|warns)\(
    | \brequire\.[A-Z] | \b(?:self|pytest)\.fail\b | \brefute | \.must_ | ^(?:verify|ok|equal)\(
    | \b(?:strictEqual|deepEqual|deepStrictEqual)\( | \bt\.(?:Error|Fatal|Fail)
    | \bt\.(?:is|not|ok|true|false|equal|same|match|like|throws|rejects|plan)\w*\(
    | ^(?:const\ |let\ |var\ )?(?:expected|want)\w*\ :?=
    """,
    re.VERBOSE,
)
_CASES = re.compile(
    r"""
      \.(?:parametrize|each|for|expand)\b | ^@(?:parameterized|example)\b | \bparams=
    | (?:\[\]|\])struct\ ?\{ | ^(?:const\ |let\ |var\ )?(?i:\w*(?:cases|tests|examples))\ :?=
    """,
    re.VERBOSE,
)
_NEW_SNAPSHOT = (b"exports[", b"# name:")
_MAX_TEXT = 200


def weakening_signs(patch: Patch, tree: Tree) -> list[Sign]:
    changed, moved = ChangedPaths(patch.paths), moves(patch)
    signs: list[Sign] = []
    for change in follow_moves(patch):
        old_path = moved.get(change.path, change).path
        was_test = is_test(old_path, tree, changed)
        if was_test and (change.after is None or not is_test(change.path, tree, changed)):
            signs.append(Sign(SignKind.TEST_REMOVED, old_path, 1, "(the whole file)"))
        elif was_test or is_test(change.path, tree, changed):
            signs += _in_code(change, is_new_test=change.before is None)
        elif is_test_support(old_path, tree) and not is_documentation(old_path):
            signs += _in_code(change) if language_of(old_path) else _in_data(change)
    return signs


def _in_code(change: Change, *, is_new_test: bool = False) -> list[Sign]:
    before = _under_tests(code_lines(change.path, change.before))
    after = _under_tests(code_lines(change.path, change.after))
    kept = Counter(name for test, line in after if (name := _test_name(line)))
    gone = _missing([(name, line) for _, line in before if (name := _test_name(line))], kept)
    found = [(SignKind.TEST_REMOVED, line) for line in gone]

    # A test that is gone has its own sign, which stands for its assertions too.
    remaining = [(test, line) for test, line in before if not test or test in kept]
    is_go = language_of(change.path) == "go"
    expected = Counter(key for key, _ in _expectations(after, is_go))
    lost = _missing(list(_expectations(remaining, is_go)), expected)
    found += [(SignKind.ASSERTION_CHANGED, line) for line in lost]

    old_lines = Counter(f"{test}\0{line.code}" for test, line in before)
    for line in _missing([(f"{test}\0{line.code}", line) for test, line in after], old_lines):
        if _FOCUS.search(line.bare):
            found.append((SignKind.FOCUS_ADDED, line))
        elif _SKIP.search(line.bare) and not is_new_test:
            found.append((SignKind.SKIP_ADDED, line))
    return [Sign(kind, change.path, line.number, line.text[:_MAX_TEXT]) for kind, line in found]


def _in_data(change: Change) -> Iterator[Sign]:
    """Test data may be an expected result. A line added inside a snapshot changes it too."""
    for hunk in change.hunks if change.before else ():
        is_new_entry = any(line.startswith(_NEW_SNAPSHOT) for line in hunk.added)
        if hunk.removed or (change.path in SNAPSHOTS and not is_new_entry):
            line = hunk.old.start if hunk.removed else hunk.new.start
            text = decode((hunk.removed or hunk.added)[0]).strip()[:_MAX_TEXT]
            yield Sign(SignKind.ASSERTION_CHANGED, change.path, line + 1, text)


def _test_name(line: CodeLine) -> str:
    found = _TEST.match(line.text)
    if found is None:
        return ""
    return found["title"][1:] if found["title"] else found[found.lastgroup or 0]


def _under_tests(lines: list[CodeLine]) -> list[tuple[str, CodeLine]]:
    """Each line with the name of its test. A decorator belongs to the test below it."""
    named: list[tuple[str, CodeLine]] = []
    decorators: list[CodeLine] = []
    test, depth = "", 0
    for line in lines:
        if depth > 0 or line.bare.startswith("@"):
            decorators.append(line)
            depth = max(depth + _opened(line), 0)
            continue
        test = _test_name(line) or test
        named += [(test, held) for held in (*decorators, line)]
        decorators = []
    return named + [(test, held) for held in decorators]


def _expectations(lines: list[tuple[str, CodeLine]], is_go: bool) -> Iterator[tuple[str, CodeLine]]:
    """A key for each whole assertion and for each line of a table of cases, whatever the layout."""
    index = 0
    while index < len(lines):
        test, first = lines[index]
        is_table = bool(_CASES.search(first.bare))
        # A Go test asserts with `if`.
        asserts = _ASSERTION.search(first.bare) or (is_go and first.bare.startswith("if "))
        if first.bare.startswith(("import ", "from ")) or not (is_table or asserts):
            index += 1
            continue
        end = _statement_end(lines, index)
        statement = [line for _, line in lines[index:end]]
        if is_table:
            yield from ((_plain(line.code), line) for line in statement)
        else:
            yield f"{test}\0{_plain(''.join(line.code for line in statement))}", first
        index = end


def _statement_end(lines: list[tuple[str, CodeLine]], start: int) -> int:
    depth = 0
    for index in range(start, len(lines)):
        line = lines[index][1]
        chained = line.bare.startswith(".") or lines[index - 1][1].code.endswith("\\")
        if index > start and depth <= 0 and not chained:
            return index
        depth += _opened(line)
    return len(lines)


def _opened(line: CodeLine) -> int:
    return sum(map(line.bare.count, "([{")) - sum(map(line.bare.count, ")]}"))


def _plain(code: str) -> str:
    """Without what a formatter may change: the kind of quote, and trailing commas."""
    return re.sub(r"[,;](?=[)\]}]|$)", "", code.replace("'", '"'))


def _missing(keyed: list[tuple[str, CodeLine]], present: Counter[str]) -> list[CodeLine]:
    """The lines whose key is not present, counting repeats."""
    seen: Counter[str] = Counter()
    missing = []
    for key, line in keyed:
        seen[key] += 1
        if seen[key] > present[key]:
            missing.append(line)
    return missing
