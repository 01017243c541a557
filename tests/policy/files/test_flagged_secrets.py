import pytest
from hypothesis import given
from hypothesis import strategies as st

from darner.policy.files.flagged_secrets import literals_in
from darner.redaction.exact import hide_values

PLACES = [
    ("deploy.sh", "export DBX={}"),
    ("deploy.sh", "DBX={} ./migrate --quietly"),
    ("deploy.sh", 'login --with={} "staging"'),
    ("deploy.ps1", "Connect-Store -With {}"),
    ("conf.xml", "<dbx>{}</dbx>"),
    ("conf.xml", '  <entry name="dbx"> {} </entry>'),
    ("Dockerfile", "ENV DBX {}"),
    ("settings.yml", "dbx: {}  # for now"),
    ("netrc.txt", "machine example login ops password {}"),
    ("dbx.txt", "{}"),
    ("db.py", 'login("{}")'),
]
PLACES_OF_ODD_WORDS = [
    ("deploy.sh", "mysql -u ops -p{} shop"),
    ("deploy.sh", "curl -u ops:{} --silent"),
    ("people.csv", "ops,{},admin"),
    ("db.py", "# The login is {} for now"),
]


def shown(path, line):
    return hide_values(line, literals_in(path, [line]))


@pytest.mark.parametrize(("path", "line"), PLACES)
def test_even_a_plain_word_is_hidden_where_a_value_stands(path, line):
    assert "sunshine" not in shown(path, line.format("sunshine"))


@given(
    st.sampled_from(PLACES + PLACES_OF_ODD_WORDS),
    st.from_regex(r"[A-Za-z0-9]{3,9}[0-9][A-Za-z0-9_+/-]{4,20}", fullmatch=True),
)
def test_a_value_with_a_digit_is_found_by_itself_wherever_it_stands(place, value):
    path, line = place
    assert value in literals_in(path, [line.format(value)])


@pytest.mark.parametrize(
    ("path", "line", "expected"),
    [
        ("deploy.sh", "export DATABASE_LOGIN=Zx81kqPwe77", "export DATABASE_LOGIN=[redacted]"),
        ("conf.xml", "<password>Qy55mmTrw88</password>", "<password>[redacted]</password>"),
        ("db.py", 'b64encode("sunshine")', 'b64encode("[redacted]")'),
        ("db.py", "logger.warning(password)", "logger.warning(password)"),
        ("db.py", "unlock_code = 83920117", "unlock_code = [redacted]"),
    ],
)
def test_the_names_around_a_value_stay(path, line, expected):
    assert shown(path, line) == expected
