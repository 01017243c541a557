import pytest

from darner.policy.patches.rules import PatchRules
from darner.policy.patches.verdict import judge_patch
from darner.policy.workflows.outside_ci import SERVICES
from darner.records.patch import Change, Patch
from darner.records.problem import Problem
from darner.records.tree import MemoryTree, Mode
from darner.redaction.redactor import Redactor
from tests.kit.patches import patch_and_tree


@pytest.fixture
def judge(cache):
    def judge(before, after, event_text="", **rules):
        patch, tree = patch_and_tree(before, after) if type(after) is dict else (after, before)
        redactor = Redactor(cache=cache)
        return judge_patch(patch, tree, PatchRules(**rules), redactor, event_text=event_text)

    return judge


def holds(verdict):
    return {hold.code for hold in verdict.holds}


def violations(verdict):
    return {violation.code: violation.paths for violation in verdict.violations}


@pytest.mark.parametrize("entry", [entry for entries in SERVICES.values() for entry in entries])
def test_no_fix_changes_an_outside_services_settings_unseen(judge, entry):
    path = entry.replace("*", "") + "jobs.yml" * entry.endswith("/")
    verdict = judge({path: "{}\n"}, {path: '{"build": "make"}\n'})
    assert "protected_path" in violations(verdict) or "path" in holds(verdict)


def test_an_ordinary_fix_is_clear(judge):
    after = {"pay/authors.py": "a = 2\n", "tests/test_login.py": "assert a\n", "docs/auth.md": "x"}
    verdict = judge({"pay/authors.py": "a = 1\n", "pytest.ini": ""}, after)
    assert (verdict.holds, verdict.violations, verdict.skipped) == ((), (), None)
    assert verdict.changed_tests == ("tests/test_login.py",)
    assert verdict.needs_test


def test_an_empty_patch_opens_nothing(judge):
    assert judge({}, {}).skipped == "no_patch"


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("api/darner.toml", "x"),
        ("ops/prod.tfvars", "x"),
        ("a.yml", "Resources:\n  Jobs:\n    Type: AWS::SQS::Queue\n    Name: !Ref n\n"),
        ("a.yml", "name: x\n---\napiVersion: v1\nkind: Pod\n"),
        ("a.yml", "base: &b {apiVersion: v1}\npod: {<<: *b, kind: Pod}\n"),
        ("a.json", '{"a": 1}\n{"items": [{"api\\u0056ersion": "v1", "kind": "Pod"}]}'),
        ("a.json", '{"a": 1}\n{"a": 2} and more'),
        ("a.json", "[" * 5000 + "]" * 5000),
        ("a.yaml", BOMB),
        ("a.yaml", "\ufeff%TAG ! tag:x,2000:\n---\na: 1\n"),
        ("a.yaml", 'kind: "{{ kind }}"\n'),
        ("a.yaml.j2", "{% if x %}\napiVersion: v1\n{% endif %}\n"),
        ("x/templates/y/_names.tpl", "{{ define }}"),
    ],
    ids=lambda value: value[:30],
)
def test_infrastructure_holds_whether_it_is_added_edited_or_deleted(judge, path, content):
    for before, after in (({}, content), ({path: content}, "{}"), ({path: content}, None)):
        assert "path" in holds(judge(before, {path: after}))


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("a.json", '\ufeff[\r\n\t{"kind": "cat"},\r\n\t{"apiVersion": 1}]'),
        ("a.json", '{"a": 1}{"a": 2}\n'),
        ("a.yaml", "kind: ${{ matrix.kind }}\n"),
        ("a.yaml", 'greeting: "{{ name }}"\n'),
        ("templates/a.json", '{"a": {"b": 1}}'),
    ],
)
def test_other_data_does_not_hold(judge, path, content):
    assert holds(judge({}, {path: content})) == set()


def test_a_kustomization_holds_its_folder_even_when_the_patch_adds_it(judge):
    verdict = judge({}, {"ops/kustomization.yaml": "a: 1", "ops/x/a.txt": "x", "opsx/a.txt": "x"})
    assert [hold.paths for hold in verdict.holds] == [("ops/kustomization.yaml", "ops/x/a.txt")]


@pytest.mark.parametrize(
    "path",
    [
        "src/AuthGuard.ts",
        "api/sign_in.py",
        "pay/permissions.py",
        "lib/crypto.go",
        ".env.example",
        "ca.crt",
        "pkg/CLAUDE.md",
        ".cursor/rules/a.mdc",
        ".pre-commit-config.yaml",
        ".gitlab-ci.yml",
        "Jenkinsfile",
        "go.mod",
        "vendor/x/a.go",
        "docker-compose.yml",
        ".nvmrc",
        "pay/settings.py",
        "src/config.ts",
        "next.config.mjs",
    ],
)
def test_a_sensitive_path_holds(judge, path):
    assert holds(judge({path: "a\n"}, {path: "b\n"})) == {"sensitive_path"}


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ("authservice/a.go basicauth.go authorized.rb roles.py tokens.py", {"sensitive_path"}),
        ("cryptoutil.go encryptor.ts user_settings.py", {"sensitive_path"}),
        ("authors.py authoring/a.py authority.py tokenizer.py cryptic.py controller.py", set()),
    ],
)
def test_a_sensitive_word_may_run_into_another(judge, paths, expected):
    for path in paths.split():
        assert holds(judge({}, {path: "a\n"})) == expected, path


@pytest.mark.parametrize("text", ["a: ${{ values.a }}", "a: ${name}", "a: '<%= b %>'"])
def test_any_template_syntax_holds_under_a_templates_folder(judge, text):
    assert holds(judge({}, {"mail/templates/a.yaml": text})) == {"path"}
    assert holds(judge({}, {"mail/a.yaml": text})) == set()


def test_middleware_is_sensitive_only_in_next(judge):
    after = {"web/src/middleware.ts": "b\n"}
    assert holds(judge({"web/next.config.ts": ""}, after)) == {"sensitive_path"}
    assert holds(judge({}, after)) == set()


def test_moving_a_file_out_of_a_held_path_holds(judge):
    verdict = judge({"db/a.sql": "x"}, {"db/a.sql": None, "a.sql": "x"}, human_review_paths=("db",))
    assert [hold.paths for hold in verdict.holds] == [("db/a.sql",)]


@pytest.mark.parametrize(
    ("glob", "path", "matches"),
    [
        ("DB/**", "db/x/.keep", True),
        ("/db/", "db/x/a.sql", True),
        ("**/*.{sql,psql}", "a.sql", True),
        ("app/[id]/**", "app/[id]/a.txt", True),
        ("db/*", "db/x/a.sql", False),
        ("*.sql", "db/a.sql", False),
        ("db", "dba/a.sql", False),
    ],
)
def test_a_glob_starts_at_the_root(judge, glob, path, matches):
    assert bool(judge({}, {path: "x"}, human_review_paths=(glob,)).holds) is matches


@pytest.mark.parametrize(
    "globs", [("",), ("x" * 201,), ("a",) * 51, ("../a",), ("!a",), ("a\\b",), ("{1..9999}",)]
)
def test_a_glob_that_could_not_work_is_refused(globs):
    with pytest.raises(Problem):
        PatchRules(denied_paths=globs)


@pytest.mark.parametrize(
    ("path", "line", "converts"),
    [
        *(("a.py", line, True) for line in ("decimal.Decimal(x)", "map(int, x)", "# int(x)")),
        *(("a.py", line, False) for line in ("print(x)", "def f(x: int):", "hint(x)", "y = +x")),
        *(
            ("a.ts", line, True)
            for line in (
                *("f(+x)", "return +x", "a + +x", "  +x,", "x as number", "z.coerce.number()"),
                *("Number.parseFloat(x)", "a > +b"),
            )
        ),
        *(
            ("a.ts", line, False)
            for line in ("a +b", "a += b", "i++ + j", "i-- + j", "f(++i)", "  + b", "isNumber(x)")
        ),
        *(("a.ts", line, False) for line in ("a! + b", "f()! + b")),
        *(("a.go", line, True) for line in ("strconv.Atoi(x)", "uint8(x)", "x.(float64)")),
        *(("a.go", line, False) for line in ("[]byte(x)", "fmt.Sprint(x)", "strconv.Itoa(x)")),
    ],
)
def test_a_conversion_beside_a_limit_is_risky(judge, path, line, converts):
    verdict = judge({path: "MAX_QUOTA\n"}, {path: f"MAX_QUOTA\n{line}\n"})
    assert holds(verdict) == ({"risky_change"} if converts else set())


@pytest.mark.parametrize(
    ("before", "added", "risky"),
    [
        ("unitPrice\n", "", True),
        ("x\n", "unitPrice", False),
        ("x\n", "isAuthorized", True),
        ("/* without\n limit */\n// by permission\nx\n", "", False),
        ("x\n/* limit */\n", "", True),
        ("delimiter, author, generate\n", "", False),
    ],
)
def test_a_file_names_a_control_by_its_words(judge, before, added, risky):
    verdict = judge({"a.js": before}, {"a.js": f"{before}Number(x)\n{added}\n"})
    assert bool(verdict.holds) is risky


def test_the_question_names_the_first_conversion_and_the_paths_name_every_file(judge):
    [hold] = judge({}, {"a.py": "rate\nint(a)\nint(b)\n", "b.py": "int(price)\n"}).holds
    assert hold.paths == ("a.py", "b.py")
    assert "a.py:2," in hold.question


def test_source_that_cannot_be_read_holds(judge):
    assert holds(judge({}, {"a.py": "x = 1".encode("utf-16")})) == {"risky_change"}


def test_a_moved_file_adds_no_lines(judge):
    code = "limit = int(x)\n" * 600
    verdict = judge({"a.py": code}, {"a.py": None, "b.py": code}, max_files=1)
    assert (verdict.holds, verdict.violations) == ((), ())


@pytest.mark.parametrize("old", ["a.txt", "test_a.py"])
def test_a_conversion_that_moves_into_source_code_is_new(judge, old):
    code = "limit = int(x)\n"
    assert holds(judge({old: code}, {old: None, "a.py": code})) == {"risky_change"}


def test_the_limits_are_inclusive(judge):
    before, after = {"a.py": "a\n"}, {"a.py": "b\n", "b.py": "c\n"}
    assert violations(judge(before, after, max_files=2, max_lines=3)) == {}
    verdict = judge(before, after, max_files=1, max_lines=2)
    assert set(violations(verdict)) == {"too_many_files", "too_many_lines"}


def test_a_denied_path_wins_over_an_allowed_one(judge):
    after = dict.fromkeys(("src/a.py", "src/Gen/b.py", "SRC/c.py"), "x")
    verdict = judge({}, after, allowed_paths=("src/**",), denied_paths=("src/gen/**",))
    expected = {"path_not_allowed": ("SRC/c.py",), "denied_path": ("src/Gen/b.py",)}
    assert violations(verdict) == expected


def test_lock_files_can_be_allowed_and_still_hold(judge):
    assert violations(judge({}, {"uv.lock": "x"})) == {"lock_file": ("uv.lock",)}
    verdict = judge({}, {"uv.lock": "x"}, allow_lock_files=True)
    assert (violations(verdict), holds(verdict)) == ({}, {"sensitive_path"})


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (Change(".forgejo/workflows/ci.yml", b"a", None), "protected_path"),
        (Change("docs/CODEOWNERS", None, b"a"), "protected_path"),
        (Change(".env", None, b"a"), "protected_path"),
        (Change("../a", None, b"a"), "outside_tree"),
        (Change(".gitmodules", None, b"a"), "submodule"),
        (Change("src/.gitattributes", None, b"* -diff"), "git_attributes"),
        (Change("a", None, b"b", Mode.SYMLINK, Mode.SYMLINK), "symlink"),
        (Change("a", b"b", b"c", Mode.FILE, Mode.SYMLINK), "symlink"),
        (Change("a", b"b", b"b", Mode.EXECUTABLE), "file_mode"),
        (Change("a", None, b"b", Mode.EXECUTABLE, Mode.EXECUTABLE), "file_mode"),
        (Change("a", None, b"\0"), "binary_file"),
    ],
)
def test_what_a_patch_may_never_do(judge, change, code):
    assert violations(judge(MemoryTree({}), Patch.of([change]))) == {code: (change.path,)}


def test_a_script_may_be_edited(judge):
    tree = MemoryTree({"run": "a"}, {"run": Mode.EXECUTABLE})
    assert violations(judge(tree, Patch.over(tree, {"run": "b"}))) == {}


@pytest.mark.parametrize(
    ("text", "personal"),
    [
        ("ann@tearoom.dev", True),
        ("ann@example.com", True),
        ("ann+shop@tearoom.test", True),
        ("JoAnn@Tearoom.dev", False),
        ("logo@2x.png git@forge.dev:a/b ms@2.1.3 @scope/pkg", False),
    ],
)
def test_a_public_fix_may_not_add_an_address_that_the_repository_lacks(judge, text, personal):
    before, after = {"AUTHORS": "<joann@tearoom.dev>"}, {"a.py": f"\nto = '{text}'\n"}
    verdict = judge(before, after, public=True)
    assert verdict.skipped == ("possible_personal_data" if personal else None)
    assert verdict.personal_data_lines == (("a.py", 2),) * personal
    assert judge(before, after).skipped is None
