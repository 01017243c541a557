import json
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from darner.records.problem import Problem
from darner.sources.scanners.sarif import documents
from darner.sources.scanners.sarif.paths import in_repository, path_of
from darner.sources.scanners.sarif.reading import read_sarif
from tests.kit.repos import write_files
from tests.kit.sarif import log, result, ruff_sarif, run, sarif

# Semgrep 1.190 wrote it, for two rules and two small files.
SEMGREP = Path(__file__).with_name("semgrep.sarif").read_bytes()
_QUERIES = [
    {"id": "py/unused-import", "properties": {"tags": ["maintainability"]}},
    {
        "id": "py/sql-injection",
        "defaultConfiguration": {"level": "warning"},
        "fullDescription": {"text": "A query is built from outside text."},
        "properties": {"tags": ["external/cwe/cwe-089"], "security-severity": "8.8"},
    },
]
_PLACE = {"artifactLocation": {"index": 0}, "region": {"startLine": 7, "endLine": 9}}
# In the shape that CodeQL writes.
CODEQL = {
    "tool": {
        "driver": {"name": "CodeQL", "rules": []},
        "extensions": [{"name": "codeql/python-all"}, {"name": "queries", "rules": _QUERIES}],
    },
    "originalUriBaseIds": {"%SRCROOT%": {"uri": "file:///work/shop/shop/"}},
    "artifacts": [{"location": {"uri": "app/my%20db.py", "uriBaseId": "%SRCROOT%", "index": 0}}],
    "results": [
        {
            "rule": {"index": 1, "toolComponent": {"index": 1}},
            "message": {"text": "This query depends on a [user's value](1).\nAnd on [more](2)."},
            "locations": [{"physicalLocation": _PLACE}],
        }
    ],
}


def read(*results, **more):
    [one] = read_sarif(sarif(*results, **more))[0].results
    return one


def facts(content):
    return [
        (f.path, f.line, f.rule, f.severity, f.security_impact, one.fate)
        for each in read_sarif(content)
        for one in each.results
        for f in [one.finding]
    ]


def test_what_ruff_writes_is_read(tmp_path):
    write_files(tmp_path, {"é #1.py": "import os\neval(input())\n", "broken.py": "def (\n"})
    found = facts(ruff_sarif(tmp_path, "F401,S307"))
    assert found[-2:] == [
        (f"{tmp_path}/é #1.py", 1, "F401", "major", False, None),
        (f"{tmp_path}/é #1.py", 2, "S307", "major", True, None),
    ]
    assert found[0][:2] == (f"{tmp_path}/broken.py", 1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_what_semgrep_writes_is_read_however_it_was_saved(encoding):
    assert facts(SEMGREP.decode().replace("\n", "\r\n").encode(encoding)) == [
        ("C#/é b.py", 3, "shell", "minor", True, None),
        ("C#/é b.py", 4, "no-eval", "major", True, "suppressed"),
        ("a b.py", 3, "no-eval", "major", True, None),
    ]


def test_codeqls_rules_and_files_are_found_by_their_indexes():
    [other, codeql] = read_sarif(log(run(result()), CODEQL))
    assert facts(log(CODEQL)) == [
        ("/work/shop/shop/app/my db.py", 7, "py/sql-injection", "major", True, None)
    ]
    finding = codeql.results[0].finding
    assert (other.tool, finding.scanner, finding.end_line) == ("lint", "CodeQL", 9)
    assert finding.title == "This query depends on a user's value"
    assert finding.explanation.endswith("And on more.\n\nA query is built from outside text.")


@pytest.mark.parametrize(
    ("own", "rule", "severity"),
    [
        ({}, {}, "minor"),
        ({"level": "note"}, {"defaultConfiguration": {"level": "error"}}, "nit"),
        ({}, {"defaultConfiguration": {"level": "error"}}, "major"),
        ({"level": "note"}, {"properties": {"security-severity": "9.0"}}, "critical"),
        ({"level": "error"}, {"properties": {"security-severity": 6.9}}, "minor"),
        ({}, {"properties": {"security-severity": "High"}}, "major"),
        ({"level": "error"}, {"properties": {"security-severity": "nan"}}, "major"),
        ({"level": "error"}, {"properties": {"security-severity": "0.0"}}, "major"),
        ({"properties": {"security-severity": 2}}, {"properties": {"security-severity": 9}}, "nit"),
        ({"ruleId": "key/sub"}, {"defaultConfiguration": {"level": "error"}}, "major"),
        ({"ruleId": "other", "ruleIndex": 0}, {"defaultConfiguration": {"level": "note"}}, "minor"),
        ({"ruleId": None, "ruleIndex": -1}, {"defaultConfiguration": {"level": "note"}}, "minor"),
    ],
)
def test_severity_is_the_security_score_or_else_the_level(own, rule, severity):
    assert (
        read(result(level=None) | own, rules=[{"id": "key", **rule}]).finding.severity == severity
    )


def test_an_invocation_overrides_its_rules_level():
    override = {"descriptor": {"index": 0}, "configuration": {"level": "error"}}
    invocations = [{"ruleConfigurationOverrides": [override]}]
    one = read(result(level=None), rules=[{"id": "key"}], invocations=invocations)
    assert one.finding.severity == "major"


@pytest.mark.parametrize(
    ("tool", "tags", "text", "impact"),
    [
        ("unheard-of", [], "Odd", True),
        ("CodeQL", ["maintainability"], "Odd", False),
        ("CodeQL", ["correctness", "external/cwe/cwe-561"], "Odd", True),
        ("ESLint", [], "Odd", False),
        ("ESLint", [], "Possible XSS", True),
    ],
)
def test_a_finding_has_security_impact_unless_something_says_not(tool, tags, text, impact):
    one = read(result(text=text), tool=tool, rules=[{"id": "key", "properties": {"tags": tags}}])
    assert one.finding.security_impact is impact


@pytest.mark.parametrize(
    ("fields", "fate"),
    [
        ({"kind": "fail", "baselineState": "new", "suppressions": []}, None),
        ({"suppressions": [{"kind": "external", "status": "rejected"}]}, None),
        ({"suppressions": [{"kind": "external", "status": "underReview"}]}, "suppressed"),
        *(({"kind": kind}, "not_a_failure") for kind in ("pass", "review", "informational")),
        *(({"baselineState": state}, "not_new") for state in ("unchanged", "updated", "absent")),
    ],
)
def test_only_a_new_failure_that_nobody_suppressed_is_wanted(fields, fate):
    assert read(result(**fields)).fate == fate


@pytest.mark.parametrize(
    ("message", "title"),
    [
        ({"id": "own", "arguments": ["x", "{0}"]}, "{0} takes {x}, and {2}"),
        ({"text": "Use {{}} or {0}"}, "Use {{}} or {0}"),
        ({"id": "unknown"}, "key"),
    ],
)
def test_a_message_is_looked_up_and_filled_in(message, title):
    strings = {"own": {"text": "{1} takes {{{0}}}, and {2}."}}
    one = read(result(message=message), rules=[{"id": "key", "messageStrings": strings}])
    assert one.finding.title == title


BASES = {
    "TOP": {"uri": "file:///C:/ci/shop/"},
    "APP": {"uri": "app/", "uriBaseId": "TOP"},
    "UNKNOWN": {"description": {"text": "The top."}},
    "LOOP": {"uri": "x/", "uriBaseId": "LOOP"},
}
PATHS = {"app/db.py", "db.py", "app/views.py", "é.py"}


@pytest.mark.parametrize(
    ("uri", "base", "options", "path"),
    [
        ("./app/db.py", "UNKNOWN", {}, "app/db.py"),
        ("app\\db.py", None, {}, "app/db.py"),
        ("e%CC%81.py", None, {}, "é.py"),
        ("db.py", "APP", {}, "app/db.py"),
        ("db.py", "LOOP", {}, None),
        ("db.py", None, {"root": "app"}, "app/db.py"),
        ("../db.py", None, {"root": "app"}, "db.py"),
        ("../db.py", None, {}, None),
        ("file:///src/db.py", None, {"root": "app"}, "app/db.py"),
        ("file://localhost/ci/app/db.py", "APP", {}, "app/db.py"),
        ("file:/ci/app/db.py", None, {}, "app/db.py"),
        ("file:///app/db.py", None, {"checkout": "/app"}, "db.py"),
        ("file:///c%3A/app/db.py", None, {"checkout": "C:\\app"}, "db.py"),
        ("file:///ci/build/db.py", None, {"checkout": "/ci"}, None),
        ("file:///usr/lib/site-packages/orm/db.py", None, {}, None),
        ("https://git.test/acme/blog/db.py", None, {}, None),
    ],
)
def test_a_file_is_found_in_the_repository(uri, base, options, path):
    seen = path_of({"originalUriBaseIds": BASES}, {"uri": uri, "uriBaseId": base})
    assert in_repository([seen], PATHS, **options).get(seen) == path


def test_a_run_has_one_top_so_another_folders_file_is_not_taken_for_ours():
    seen = ["/ci/db.py", "/ci/app/views.py", "/opt/tool/db.py"]
    assert in_repository(seen, PATHS) == {"/ci/db.py": "db.py", "/ci/app/views.py": "app/views.py"}


FOLDERS = st.lists(st.text("ab é%#?+", min_size=1, max_size=4), min_size=1, max_size=4).map(
    "/".join
)


@given(FOLDERS, st.sets(FOLDERS, min_size=1, max_size=6))
def test_any_path_comes_back_from_its_uri(top, paths):
    seen = {path_of({}, {"uri": "file://" + quote(f"/{top}/{path}")}): path for path in paths}
    assert in_repository(seen, paths, checkout=f"/{top}") == seen
    assert in_repository(seen, paths).keys() == seen.keys()


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b" \n", "is empty"),
        (SEMGREP[:900], "cut short"),
        (b'[{"code": "F401"}]', "not SARIF 2.1.0"),
        (b'{"version": "1.0.0", "runs": []}', "not SARIF 2.1.0"),
        (log({"results": []}), "Run 1 of the file names no tool"),
        (log(run(), run() | {"results": None}), "Run 2 of the file has no list of results"),
        (log(*[run()] * 21), "more than 20 runs"),
        (sarif(*[{}] * 25_001), "more than 25,000 results"),
        (sarif(rules=[{}] * 25_001), "more than 25,000 rules"),
        (b"[" * 100_000, "more than 64 deep"),
        (b"[" + b"0," * 2_000_001, "more than 2,000,000 values"),
        (b" " * (documents.MAX_FILE_MB * 2**20 + 1), "larger than 20 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(content, said):
    with pytest.raises(Problem, match=said):
        read_sarif(content)


def test_brackets_in_text_are_no_depth():
    assert read(result(text='"\\' + "[" * 100)).finding.title.endswith("[" * 100)


def _slots(value):
    if isinstance(value, dict | list):
        for key in [*value] if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _slots(value[key])


ODD = st.sampled_from([None, True, -1, 10**400, 1.5, "", "\ud800\0", [], [None], {}, {"index": []}])


@given(st.lists(st.tuples(st.integers(0), ODD), min_size=1, max_size=6))
def test_a_damaged_file_is_read_or_refused(changes):
    document = json.loads(log(CODEQL, *json.loads(SEMGREP)["runs"]))
    slots = [*_slots(document)]
    for at, value in changes:
        holder, key = slots[at % len(slots)]
        holder[key] = value
    with suppress(Problem):
        for path, line, rule, *_ in facts(json.dumps(document).encode()):
            assert isinstance(path, str) and rule and (line is None or line > 0)


@pytest.mark.parametrize(
    ("rule", "impact"),
    [
        ("python.lang.correctness.useless-eqeq", False),
        ("python.lang.correctness.weak-crypto", True),
        ("correctness.open-redirect", True),
    ],
)
def test_the_id_of_a_semgrep_rule_gives_its_category(rule, impact):
    found = read(result(rule=rule), tool="Semgrep OSS", rules=[{"id": rule}])
    assert found.finding.security_impact is impact
