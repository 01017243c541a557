import pytest
from hypothesis import given
from hypothesis import strategies as st

from darner.proof.commands.settings import Settings, parse_settings
from darner.proof.commands.template import write_settings
from darner.records.problem import Problem
from darner.records.resource import Resource
from darner.records.tree import MemoryTree

TREE = MemoryTree({"services/api/app.py": "", "web/index.js": ""})


def parse(text):
    return parse_settings(text.encode(), TREE)


def test_a_single_project_keeps_its_commands_at_the_top():
    found = parse('setup = ["a", "b"]\ntest = "c"\nlint = []\nenv.TZ = "UTC"')
    assert found == [Settings(setup=("a", "b"), test=("c",), lint=(), env={"TZ": "UTC"})]


def test_a_resource_without_a_root_takes_the_folder_of_its_name_or_the_top():
    text = '[resources.api]\nroot = "./services/api/"\ntype = "service"\n[resources.web]\n'
    assert parse(text + "[resources.all]") == [
        Settings("api", "services/api", type="service"),
        Settings("web", "web"),
        Settings("all", ""),
    ]


def test_a_file_saved_on_windows_reads_the_same():
    text = "# ok\n\nroot = 'services/api'\nservices = '''\na &&\nb\n'''\n"
    assert parse("\ufeff" + text.replace("\n", "\r\n").replace("/", "\\")) == parse(text)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("\ntest = pytest", "line 2"),
        ('tests = "a"', "tests is not a setting. Did you mean test?"),
        ("[resource.api]", "Did you mean resources?"),
        ("[resources.api]\nnetwork = true", "resources.api.network is not a setting. The keys"),
        ("test = 3", "test must be a command or a list"),
        ('setup = ["a", ["b"]]', "setup must be a command or a list"),
        ('test = "a\\u0000"', "test must be a command"),
        ('test = "npm\xa0test"', "test has a no-break space"),
        ("env.PORT = 80", "env.PORT must be text. Put the value in quotes."),
        ('env = ["A=b"]', "env must be a table"),
        ('env."A B" = "c"', "env.A B is not a variable's name"),
        ('[env]\nTZ = "UTC"\ntest = "a"', "env.test is a setting"),
        ('type = "servce"', "Did you mean service?"),
        ("type = []", "type cannot be []"),
        ('image = "--privileged"', "image is not an image's name"),
        ('root = "web/../.."', "root leaves the repository"),
        ('root = "/web"', "root leaves the repository"),
        ('root = "services/apy"', "Did you mean services/api?"),
        ('root = "web/index.js"', "not a folder"),
        ('test = "a"\n[resources.web]', "test stands beside [resources]"),
        ('[[resources]]\nroot = "web"', "Write [resources.NAME]."),
        pytest.param("#" * 2**20 + "\n", "larger than 1 MB", id="too large"),
    ],
)
def test_a_mistake_is_named_with_a_way_out(text, words):
    with pytest.raises(Problem) as raised:
        parse(text)
    assert words in str(raised.value)


TEXT = st.text(st.sampled_from("a '\"\\\n\r\t#\x1b\x7fé😀"), min_size=1).map(str.strip).filter(bool)
COMMANDS = st.lists(TEXT, min_size=1, max_size=3).map(tuple)


@given(st.lists(TEXT, min_size=2, max_size=2, unique=True), COMMANDS, TEXT, TEXT)
def test_what_is_written_reads_back(names, commands, services, value):
    keys = {"setup": commands, "test": commands, "services": services, "env": {"A": value}}
    written = write_settings([Resource(name, "web", **keys) for name in names])
    assert parse(written) == [Settings(name, "web", **keys) for name in names]
