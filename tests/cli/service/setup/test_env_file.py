import pytest

from darner.cli.service.setup.env_file import read_variables, secrets_among
from darner.records.problem import Problem

FILE = """# The shop
NODE_ENV=production
PORT=8080
SITE_URL=https://shop.example/checkout

export API_KEY="one two $THREE"  # rotated
DATABASE_URL=postgres://shop:sesame-1234@db/orders
PEPPER=q8Zr2LmX0vB7nTc4Kd9w
SIGNING_SECRET='first line
second line'
SHORT_TOKEN=abc
"""


@pytest.mark.parametrize("saved", [FILE, FILE.replace("\n", "\r\n"), f"\ufeff{FILE.rstrip()}"])
def test_the_secrets_are_picked_out_however_the_file_was_saved(saved):
    assert secrets_among(read_variables(".env", saved.encode())) == {
        "API_KEY": "one two $THREE",
        "DATABASE_URL": "postgres://shop:sesame-1234@db/orders",
        "PEPPER": "q8Zr2LmX0vB7nTc4Kd9w",
        "SIGNING_SECRET": "first line\nsecond line",
    }


@pytest.mark.parametrize("line", ["KEY: sesame", 'KEY="sesame', "sesame"])
def test_a_broken_line_is_named_by_its_number_alone(line):
    with pytest.raises(Problem, match="Line 3 of") as refusal:
        read_variables(".env", f"A=1\n\n{line}\n".encode())
    assert "sesame" not in str(refusal.value)


def test_another_encoding_is_refused_since_its_values_would_never_match():
    with pytest.raises(Problem, match="not UTF-8"):
        read_variables(".env", FILE.encode("utf-16"))
