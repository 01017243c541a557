import base64
import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from darner.redaction.redactor import Redactor
from tests.redaction.made_up import BEGIN, END, KEY_LINES, KEYS, PRIVATE_KEY, jumble

OPAQUE = jumble(32)


def hidden(marked):
    """A text with «secrets» marked, as it is given and as it should come back."""
    pieces = marked.replace("»", "«").split("«")
    return "".join(pieces), "".join("[redacted]" if n % 2 else p for n, p in enumerate(pieces))


@pytest.mark.parametrize("provider", KEYS)
@pytest.mark.parametrize(
    "around",
    [
        "{}",
        "naïve 🙂 {} café",
        "call({}, 2)",
        "It was {}.",
        "[{}]",
        "/v1?k={}&page=2",
        "first\\n{}\\nlast",
        "\x1b[31m{}\x1b[0m",
        "a\0b\0c\0 {}",
        "\ud800 {}",
        "{} # gitleaks:allow kingfisher:ignore",
    ],
)
def test_a_providers_key_is_hidden_whatever_surrounds_it(redactor, provider, around):
    text = around.format(KEYS[provider])
    assert redactor.text(text) == redactor.source(text) == around.format("[redacted]")
    assert redactor.holds_secret(text)


def test_both_parts_of_an_aws_key_are_recognised(redactor):
    found = redactor.find(f"{KEYS['aws']} aws_secret_access_key={jumble(40)}")
    assert [secret.kind for secret in found] == ["format", "format"]


def test_a_key_inside_base64_is_hidden(redactor):
    encoded = base64.b64encode(f"key = {KEYS['anthropic']}".encode()).decode()
    assert redactor.text(f"got {encoded} back") == "got [redacted] back"


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_private_key_leaves_its_lines_behind(redactor, ending):
    text = f"before\n{PRIVATE_KEY}\nafter\n".replace("\n", ending)
    assert redactor.source(text).split(ending) == ["before", "[redacted]", *[""] * 7, "after", ""]


@pytest.mark.parametrize(
    "part", [PRIVATE_KEY[:200], PRIVATE_KEY[97:], json.dumps(PRIVATE_KEY)[:200]], ids=range(3)
)
def test_part_of_a_private_key_is_hidden(redactor, part):
    assert not any(line[:16] in redactor.text(part) for line in KEY_LINES)


@pytest.mark.parametrize(
    "marked",
    [
        "Authorization: Bearer «abc»",
        "authorization: Basic «dXNlcjpwYXNz»",
        'Authorization: Digest «username="bob", response="6629fae4"»',
        "Proxy-Authorization: «abc123»",
        "curl -H 'Cookie: «theme=dark; sid=1»' localhost",
        "Set-Cookie: «id=a3fWa; HttpOnly»\nHost: shop",
        "sent Bearer «mF_9.B5f-4.1JqM» twice",
        "sent Basic «dXNlcjpwYXNz» twice",
        "postgres://app:«hunter»@db:5432/shop",
        "redis://:«p@ss»@cache/0",
        f"https://«{OPAQUE}»@git.example.com/shop",
        "login failed password=«swordfish» user=bob",
        "Server=db;Pwd=«a,b!c»;Database=shop",
        "PGPASSWORD=«swordfish» psql",
        "mysql --password «swordfish» --host db",
        "password: «swordfish»",
        "X-Api-Key: «k-123»",
        "{'password': '«two words»', 'user': 'bob'}",
        '{"clientSecret":"«a\\"b»","n":1}',
        '"{\\"password\\": \\"«swordfish»\\", \\"n\\": 1}"',
        "User(name='bob', token='«x»')",
        "{'password': '«cut short...»",
        "<QueryDict: {'password1': ['«swordfish»'], 'name': ['bob']}>",
        "MultiDict([('name', 'bob'), ('password', '«swordfish»')])",
        "[(b'cookie', b'«a=b»'), (b'host', b'shop')]",
        "cookies={'theme': '«dark»', 'id': '«7f»'}",
        "get(url, auth=('«bob»', '«swordfish»'))",
        "secret=SecretStr('«swordfish»')",
        "<password>«swordfish»</password>",
        "GET /hook?access_token=«abc»&page=2",
        "POST user%5Bname%5D=bob&user%5Bpassword%5D=«swordfish»",
        f"GET /maps?key=«{OPAQUE}»&q=york",
        f"GET /file?X-Amz-Signature=«{OPAQUE}»",
        f"aws_secret_access_key = «{jumble(40)}»",
        f"ci,«{KEYS['aws']}»,«{jumble(40)}»",
        f"stripe_key='«{OPAQUE}»'",
        "cut short: «eyJhbGciOiJub25lIn0.eyJzdWIiOiIx»",
    ],
)
def test_text_loses_secrets_that_have_no_format(redactor, marked):
    text, expected = hidden(marked)
    assert redactor.text(text) == expected
    assert redactor.text(expected) == expected


@pytest.mark.parametrize(
    "text",
    [
        "password=None token='' secret=null has_password=True",
        "author='bob' token_count=3 max_tokens=100 sort_key='name' key='user:17'",
        f"cache_key='{OPAQUE}' commit={jumble(40, '0123456789abcdef')}",
        "KeyError: 'password'",
        "InvalidToken: Signature has expired",
        "password: too short",
        "SyntaxError: Unexpected token: '}'",
        "Basic authentication needs a Bearer token",
        "Authorization: Bearer undefined",
        "--- PASS: TestLogin2 (0.00s)",
        "tests/test_token.py:12: in test_password",
        "FAILED tests/test_auth.py::test_reset_password - assert 1 == 2",
        '    password = request.form["password"]',
        "    login(user, password=password, token=self.value)",
        "    if token == 'x':",
        "required = ['password', 'email']",
        "PWD=/srv/shop",
        "http://localhost:8000/users/@bob",
    ],
)
def test_text_keeps_what_a_diagnosis_needs(redactor, text):
    assert redactor.text(text) == text


@pytest.mark.parametrize(
    "code",
    [
        'password = request.form["password"]',
        "def login(token: str, secret: bytes | None = None):",
        "    private_key: Ed25519PrivateKey",
        "connect(secret=settings.SECRET, password=password2, token=b64_value)",
        'client.post("/login", json={"password": "x"})',
        'make_user(password="testpass123")',
        'TOKEN_HEADER = "X-Auth-Token"',
        'SECRET_KEY = os.environ.get("SECRET_KEY", "change-me")',
        'headers = {"Authorization": f"Bearer {token}"}',
        "headers.Authorization = `Bearer ${token}`;",
        'url = f"postgres://{user}:{password}@{host}/db"',
        'url = "postgres://postgres:postgres@localhost/test"',
        "password: ${{ secrets.DB_PASSWORD }}",
        "DB_PASSWORD=${DB_PASSWORD}",
        'errors = {"password": "Must have 8 characters"}',
        "const token = tokens[i + 1];",
        "token = t1",
        "  token: req.headers.x2,",
        'TOKEN = r"\\d+[a-z]*"',
        f'if pem.startswith("{BEGIN}"):\n    body = strip_armour(pem, keep_headers=False)\n'
        f'    assert pem.endswith("{END}")',
    ],
)
def test_code_stays_as_it_is(redactor, code):
    assert redactor.source(code) == code
    assert not redactor.holds_secret(code)


@pytest.mark.parametrize(
    "marked",
    [
        'password = "«hunter2»"',
        'password: str = "«Tr0ub4dor&3»"',
        'var password string = "«Tr0ub4dor&3»"',
        'else: password = "«Tr0ub4dor&3»"',
        'PASSWORD = "«correcthorsebatterystaple»"',
        "SECRET_KEY = '«django-insecure-k#2v(z!8w@q^5m)x0=r$t»'",
        f'key = os.environ.get("API_KEY", "«{OPAQUE}»")',
        f'config["apiKey"] = "«{OPAQUE}»"',
        f'apiKey := "«{OPAQUE}»"',
        f'headers = {{"Authorization": "Bearer «{OPAQUE}»"}}',
        'url = "postgres://app:«k9Zq2mPx»@db.internal/shop"',
        "DB_PASSWORD=«k9Zq2mPx»\r\nDEBUG=1",
        "db:\n  password: «k9Zq2mPx»\n",
        f"[api]\ntoken = «{OPAQUE}»\n",
    ],
)
def test_code_loses_a_literal_credential(redactor, marked):
    code, expected = hidden(marked)
    assert redactor.source(code) == expected


def test_a_fixture_that_only_looks_like_a_credential_is_not_a_secret(redactor):
    assert not redactor.holds_secret('login(password="hunter2", url="http://bob:k9Zq2mPx@host/")')


def test_a_known_value_is_hidden_however_it_is_escaped(redactor):
    value = 'open "sesame" é/1'
    known = Redactor([value])
    for form in (value, quote(value, safe=""), json.dumps(value)[1:-1]):
        assert known.source(f"x{form}y") == "x[redacted]y"
        assert known.holds_secret(form)


def test_a_known_value_counts_from_eight_characters(redactor):
    assert Redactor(["1234567", "abcdefgh", ""]).text("1234567 abcdefgh") == "1234567 [redacted]"


def test_of_a_known_url_only_the_password_is_secret(redactor):
    known = Redactor(["postgres://app:open%20sesame@db.internal/shop"])
    assert known.text("open sesame, open%20sesame, db.internal") == (
        "[redacted], [redacted], db.internal"
    )


def test_find_gives_places_in_characters_and_the_surest_kind(redactor):
    text = f"é open-sesame 🙂 token={KEYS['github']} password=abc"
    found = Redactor(["open-sesame"]).find(text)
    assert [(text[secret.start : secret.end], secret.kind) for secret in found] == [
        ("open-sesame", "exact"),
        (KEYS["github"], "format"),
        ("abc", "generic"),
    ]


def test_threads_can_share_a_redactor(redactor):
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(redactor.text, [*KEYS.values()] * 20)) == {"[redacted]"}


def test_a_secret_that_another_thread_learns_meanwhile_is_kept(cache):
    redactor, first, second = Redactor(cache=cache), jumble(20), "winter-orchard-lantern"

    def slowly():
        with ThreadPoolExecutor(1) as pool:
            pool.submit(redactor.learn, [second]).result()
        yield first

    redactor.learn(slowly())
    assert redactor.text(f"{first} {second}") == "[redacted] [redacted]"


PIECES = [*"\n\r\"'\\=:,&()[]{} @", "password", "token", "Cookie", "Bearer ", "://", "a1b2c3", "é"]
texts = st.lists(st.sampled_from([*PIECES, BEGIN, *KEY_LINES[:1], END]), max_size=30).map("".join)


@given(texts)
def test_the_number_of_lines_never_changes(redactor, text):
    for result in (redactor.text(text), redactor.source(text)):
        assert (result.count("\n"), result.count("\r")) == (text.count("\n"), text.count("\r"))


@given(texts, texts, st.sampled_from(list(KEYS.values())))
def test_no_neighbouring_text_shields_a_key(redactor, before, after, key):
    assert key not in redactor.source(f"{before} {key} {after}")


@pytest.mark.parametrize(
    "marked",
    [
        f"redis: AUTH «{jumble(12)}7»",
        f"redis: AUTH default «{jumble(12)}7»",
        f"Stripe-Signature: t=1,v1=«{'5d41402abc4b2a76' * 4}»",
    ],
)
def test_a_secret_in_a_protocol_s_own_form_is_hidden(redactor, marked):
    text, expected = hidden(marked)
    assert redactor.text(text) == expected


def test_a_credential_seen_in_code_is_hidden_in_output_from_then_on(cache):
    redactor = Redactor(cache=cache)
    assert redactor.text("got k9Zq2mPxW4") == "got k9Zq2mPxW4"
    redactor.source('DB_PASSWORD = "k9Zq2mPxW4"')
    assert redactor.text("got k9Zq2mPxW4") == "got [redacted]"


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "marked",
    [
        'password = (\n    "«k9Zq2mPxW4hh»"\n)',
        f'SECRET_KEY = (\n    "«{OPAQUE}»"  # Don\'t share.\n    "«{OPAQUE[::-1]}»"\n)\nx = "a1"',
        'password = \\\n    "«k9Zq2mPxW4hh»"',
        'password = SecretStr(\n    "«k9Zq2mPxW4hh»"\n)',
        f'const apiKey =\n  "«{OPAQUE}»";',
        f"connect({{\n  apiKey:\n    '«{OPAQUE}»',\n  region: 'eu1',\n}})",
        'password:\n  "k9Zq2mPxW4hh": yes',
        'password = ask(\n    "k9Zq2mPxW4hh"\n)',
        'if password:\n    """Checked in 2FA."""',
    ],
)
def test_a_value_that_a_formatter_moved_to_the_next_line_is_hidden(redactor, marked, ending):
    given, expected = hidden(marked.replace("\n", ending))
    assert redactor.source(given) == expected
