import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from darner.policy.wording.titles import PublicIssue, fix_title
from darner.redaction.redactor import Redactor
from tests.kit.patches import made_up_key_id, patch_and_tree

ISSUE = PublicIssue("KeyError", "service till", "0a1b2c3d-4e5f")
REQUIRED = {"scope-empty": [2, "never"]}


def title(summary, files=None, path="apps/web/till.ts", **options):
    return fix_title(summary, *patch_and_tree(files or {}, {path: "new\n"}), **options)


def commitlint(rules):
    return {".commitlintrc.json": json.dumps({"rules": rules})}


def workflow(step):
    return {".github/workflows/a.yml": json.dumps({"jobs": {"a": {"steps": [step]}}})}


def action(**inputs):
    return workflow({"uses": "amannn/action-semantic-pull-request@v6", "with": inputs})


SCRIPT = """
// 'type-enum': [2, 'always', ['never']],
const base = ['api'];
const scopes: string[] = [...base, "web" /* the shop */];
export default {
  helpUrl: 'https://example.com/a',
  rules: {
    'type-enum': [RuleConfigSeverity.Error, 'always', ['feat', 'Bugfix']],
    "scope-enum": [2, 'always', scopes],
    'scope-empty': [2, 'never'],
  },
};
"""
YAML = "rules:\r\n  type-enum:\r\n    - 2\r\n    - always\r\n    - - hotfix\r\n"


@pytest.mark.parametrize(
    ("files", "header"),
    [
        ({"commitlint.config.ts": SCRIPT}, "Bugfix(web): "),
        ({".commitlintrc": YAML}, "hotfix: "),
        ({"commitlint.config.js": "module.exports = load(['"}, "fix: "),
        (commitlint({"type-enum": [0, "always", ["bug"]], "scope-empty": [1, "never"]}), "fix: "),
        (commitlint({"type-enum": [2, "never", ["fix"]]}), "bugfix: "),
        (commitlint(REQUIRED), "fix(web): "),
        (action(requireScope=True, scopes="api\nw.*\n"), "fix(web): "),
        (action(requireScope="true", scopes="JIRA-\\d+\ncore\n"), "fix(core): "),
        (action(requireScope=True, scopes="web\ncore", disallowScopes="w.b"), "fix(core): "),
        (action(requireScope=True, scopes="a.dev\nhttp://a\nv2\ncore"), "fix(core): "),
        (action(requireScope=True, scopes="42\nteam-7\ni18n\ncore"), "fix(i18n): "),
        (workflow({"run": "npx commitlint --from HEAD~1"}), "fix: "),
        (workflow({"name": "not commitlint", "run": "make"}), ""),
        ({".github/semantic.yml": "types: [feat, bug]"}, "bug: "),
        ({".github/semantic.yml": "enabled: false"}, ""),
        ({"apps/AGENTS.md": "Follow conventionalcommits.org."}, "fix: "),
        ({"AGENTS.md": "We do not use Conventional Commits."}, ""),
        ({"apps/web/.commitlintrc.json": "{}"}, ""),
    ],
)
def test_the_repository_chooses_the_type_and_scope(files, header):
    found = title("guard the till", files)
    assert (found.text, found.hold) == (f"{header}guard the till", None)


@pytest.mark.parametrize(
    "files",
    [
        commitlint({"type-enum": [2, "always", ["feat"]]}),
        commitlint({"type-enum": [2, "always", ["bugfix"]]}) | action(),
        commitlint({"header-max-length": [2, "always", 18]}),
        commitlint({**REQUIRED, "scope-enum": [2, "always", ["team-7", "x" * 90]]}),
        action(requireScope=True, scopes="((.*)*)*x"),
    ],
)
def test_a_convention_that_no_title_meets_holds_the_closest(files):
    found = title("Guard the till", files)
    assert found.text.startswith("fix: guard")
    assert (found.hold.code, found.unsatisfiable) == ("commit_convention", True)


@pytest.mark.parametrize(
    ("summary", "subject"),
    [
        ("Fixes a crash...", "a crash"),
        ("fix(web): Crash on pay", "crash on pay"),
        ("Fixture rows are skipped", "fixture rows are skipped"),
        ("Fix TypeError on pay", "the TypeError on pay"),
        ("Fix.", "apply a darner fix"),
    ],
)
def test_a_fix_that_may_merge_has_a_conventional_subject(summary, subject):
    assert title(summary, may_merge=True).text == f"fix: {subject}"


@pytest.mark.parametrize(
    ("summary", "expected"),
    [
        ("Retry 404 on 'sku' in UTF-8", "Retry 404 on 'sku' in UTF-8"),
        ("Order 7341 of 'Ann Lee' isn't Bo's", "Order <n> of <str> isn't Bo's"),
        ("Pay 12.50 in 30s for cus_91x", "Pay <n> in <n>s for <str>"),
        ('Mail ann@tearoom.dev "now"', "Mail <str> <str>"),
    ],
)
def test_only_values_that_the_repository_holds_stay(summary, expected):
    text = title(summary, {"lib/a.py": "row['sku'] == 404 or 173410"}).text
    assert text == expected.replace("<", "\u2039").replace(">", "\u203a")


def test_a_secret_replaces_the_whole_title(cache):
    found = title(f"Drop {made_up_key_id()}", action(), redactor=Redactor(cache=cache))
    assert found.text == "fix: apply a darner fix"


def test_a_title_does_nothing_on_the_forge():
    text = title("Closes #7 for @ann\n[skip ci]", {"a": "7"}).text
    assert not any(part in text for part in ("#7", "@ann", "\n", "[skip ci]"))


@pytest.mark.parametrize(
    ("limit", "expected"),
    [
        (None, "darner: fix KeyError in service till (issue 0a1b2c3d)"),
        (72, "fix: the KeyError in service till (issue 0a1b2c3d)"),
        (50, "fix: the KeyError (issue 0a1b2c3d)"),
        (40, "fix: the KeyError"),
    ],
)
def test_a_public_title_names_only_the_issue(limit, expected):
    files = commitlint({"header-max-length": [2, "always", limit]}) if limit else {}
    assert title("Acme's till breaks", files, public=ISSUE).text == expected


@pytest.mark.parametrize(
    ("facts", "plain", "conventional"),
    [
        ({}, "fix an error", "the error"),
        ({"kind": "finding"}, "fix a finding", "the finding"),
        ({"kind": "build"}, "fix a failed build", "the failed build"),
        ({"kind": "text"}, "fix a reported problem", "the reported problem"),
        ({"kind": "report", "requested": True}, "make a requested change", "the requested change"),
    ],
)
def test_a_public_title_says_what_kind_of_issue_it_is(facts, plain, conventional):
    issue = PublicIssue(**facts)
    assert title("", {}, public=issue).text == f"darner: {plain}"
    assert title("", {}, public=issue, may_merge=True).text == f"fix: {conventional}"


def test_a_public_title_carries_only_a_scope_listed_by_name():
    listed = title("", action(requireScope=True, scopes="w.*\nCore\napi"), public=ISSUE)
    assert (listed.text.partition(":")[0], listed.hold) == ("fix(api)", None)
    unlisted = title("", action(requireScope=True, scopes="w.*"), public=ISSUE)
    assert unlisted.text.startswith("fix: the KeyError")
    assert (unlisted.hold.code, unlisted.unsatisfiable) == ("commit_convention", False)


def test_a_public_scope_may_have_digits():
    found = title("", action(requireScope=True, scopes="web-e2e"), public=ISSUE)
    assert (found.text.partition(":")[0], found.hold) == ("fix(web-e2e)", None)


@given(st.text(), st.integers(1, 120))
def test_a_title_is_one_line_that_fits(summary, limit):
    found = title(summary, commitlint({"header-max-length": [2, "always", limit]}))
    assert len(found.text.splitlines()) == 1
    assert len(found.text + ("" if found.hold else " (#99999)")) <= limit


@given(st.lists(st.sampled_from([*"[](){},:='`", "...", "a", "2", "'type-enum'", "/*", "\n"])))
def test_any_script_can_be_read(tokens):
    assert title("Guard", {".commitlintrc.js": " ".join(tokens)}).text == "fix: guard"


@pytest.mark.parametrize(
    ("name", "stays"),
    [
        ("cart0", True),
        ("`till/cart0.py`", True),
        ("v2", True),
        ("art0", False),
        ("0042", False),
        ("acme7", False),
        ("test_order77", False),
    ],
)
def test_a_name_in_the_path_of_the_repositorys_code_stays(name, stays):
    """A bare number, a data file's name or a new file's may still be a customer's."""
    paths = "till/cart0.py", "api/v2/app.py", "steps/0042/up.py", "exports/acme7.csv"
    made = title(f"Mend {name}", dict.fromkeys(paths, "pass\n"), path="tests/test_order77.py")
    assert (made.text == f"Mend {name}") is stays
