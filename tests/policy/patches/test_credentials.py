import pytest

from darner.policy.patches.credentials import credential_lines
from darner.redaction.redactor import Redactor
from tests.kit.patches import made_up_key_id, patch_and_tree

OLD = "const a = {\n  api_token: 'door-abc-001',\n};\n"


@pytest.fixture
def lines(cache):
    def lines(added, path="a.test.ts", before=OLD, event="", secrets=()):
        patch, tree = patch_and_tree({path: before}, {path: before + added})
        found = credential_lines(patch.changes, tree, Redactor(secrets, cache=cache), event)
        return [line - before.count("\n") for _, line in found]

    return lines


@pytest.mark.parametrize(
    "added",
    [
        "api_token: 'door-xyz-002',",
        '"api_token": "door-wxyz-0002", // second\n\n// note\n  name: 1,\n',
        "export const api_token = 'door-xyz-002';\nrun();\n",
        "api_token = 'door-xyz-002'\nreturn a\n",
    ],
)
def test_a_test_may_add_a_fixture_like_one_it_has(lines, added):
    assert lines(added) == []


@pytest.mark.parametrize(
    "added",
    [
        "auth_token: 'door-xyz-002',",
        "api_token: 'gate-xyz-002',",
        "api_token: 'door-xyz-two',",
        "api_token: 'door-XYZ-002',",
        "api_token: 'door_xyz_002',",
        "api_token: 'door-abcdefghij-00200',",
        "api_token: 'door-xyz-00\\x32',",
        "api_token: 'door-xyz-00&#50;',",
        "api_token: 'door-' + 'xyz-002',",
        "api_token: `door-xyz-002`,",
        "api_token: 'door-xyz-002', # note",
        "api_token: 'door-xyz-002', // a\u2028+ more",
        "api_token: 'door-xyz-002',\r}",
        "api_token: 'door-xyz-002',\r\n}\n",
        "api_token: 'fake-xyz-002',",
        "api_token: 'door_xyz_two',",
        "api_token: 'door-xyz-002', // password = 'k7f3-19xq-22'",
        "api_token = 'door-xyz-002'\n  + more\n",
        "api_token: 'door-xyz-002',\n  'more',\n",
        "f({ api_token: 'door-xyz-002' });",
    ],
)
def test_anything_else_has_no_allowance(lines, added):
    assert lines(added) == [1]


def test_a_file_saved_with_crlf_has_the_allowance_too(lines):
    assert lines("api_token: 'door-xyz-002',\r\n}\r\n", before=OLD.replace("\n", "\r\n")) == []


def test_a_value_on_the_line_after_its_key_has_no_allowance(lines):
    assert lines("api_token:\n  'door-xyz-002',\n") == [2]


def test_only_a_fixture_line_counts_as_an_existing_value(lines):
    assert lines("api_token: 'door-xyz-002',", before="api_token: 'door-abc-001' + x;\n") == [1]


@pytest.mark.parametrize(
    ("path", "allowed"),
    [("test_a.py", True), ("a_spec.rb", True), ("a.py", False), ("tests/helpers/a.py", False)],
)
def test_the_allowance_is_for_a_tests_code(lines, path, allowed):
    before = "api_token = 'door-abc-001'  # first\n"
    assert lines("api_token = 'door-xyz-002'\n", path, before) == ([] if allowed else [1])


@pytest.mark.parametrize(
    ("old", "new", "event"),
    [
        ("door-abc-001", "door-xyz-002", "no such door-xyz-002"),
        ("door_e5f6a7b8", "door_a1b2c3d4", "id=A1B2C3D4"),
        ("door-abc-1000", "door-xyz-7341", "order 7341"),
        ("door-000000000001", "door-839201748392", ""),
        ("door-a1b2c3d4e5f6", "door-k9x2m7q4z8w3", ""),
    ],
)
def test_a_value_from_the_event_or_a_random_one_is_held(lines, old, new, event):
    before, added = f"api_token = '{old}';\n", f"api_token = '{new}';\n"
    assert lines(added, before=before, event=event) == [1]
    assert lines(added, before=before) == ([] if event else [1])


def test_a_known_secret_or_format_is_held_anywhere(lines):
    assert lines("api_token: 'door-xyz-002',", secrets=["door-xyz-002"]) == [1]
    assert lines(f"\n// {made_up_key_id()}\n", "README.md") == [2]


@pytest.mark.parametrize(
    "added",
    [
        "password = request.form['password']",
        "token = os.environ['API_TOKEN']",
        "headers = {'Authorization': f'Bearer {token}'}",
        "login(password='pw')",
        "options = {'credentials': 'same-origin', 'password': 'required', 'token': 'operator'}",
        "errors = {'password': 'errors.password.short'}",
        "TOKEN = 'SHOP_FORGE_PAT'",
        "state = ok ? token : 'not-signed-in'",
        "token = other_token_1",
        "errors = {'password': 'This field is required.'}",
        "TOKEN = 'X-Auth-Token'",
        "if token == 'open-paren-1':",
        "token_count = 'abc-123-456'",
    ],
)
def test_ordinary_code_about_credentials_is_not_one(lines, added):
    assert lines(added, "a.py", "") == []


@pytest.mark.parametrize(
    ("path", "added"),
    [
        ("test_a.py", "login(password='test-password-1')"),
        ("a.py", "password = 'contest-2024-win'"),
        ("a.py", "password = 'swordfish'"),
        ("a.py", "api_key: str = 'sample-abc-001'"),
        ("a.py", "api_key = b'door-abc-def'"),
        ("a.go", 'var apiToken string = "door-abc-001"'),
        ("a.test.json", '{"api_token": "mock-abc-002"}'),
        ("tests/a.yaml", "api_token: test-abc-002  # note"),
    ],
)
def test_a_literal_under_a_secrets_name_is_one_whatever_it_calls_itself(lines, path, added):
    assert lines(added, path, "") == [1]


def test_a_credential_that_the_file_already_had_is_not_added(cache):
    line = f"key = '{made_up_key_id()}'\n"
    patch, tree = patch_and_tree({"a.py": line}, {"a.py": f"if x:\n    {line}"})
    assert credential_lines(patch.changes, tree, Redactor(cache=cache), "") == []


@pytest.mark.parametrize("value", ["Zq81vXk2pp", "test-Zq81vXk2"])
def test_a_name_after_a_colon_is_not_taken_for_a_type(lines, value):
    assert lines(f'else: password = "{value}"\n', "a.py", before="") == [1]
