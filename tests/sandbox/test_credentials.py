from hypothesis import given
from hypothesis import strategies as st

from darner.sandbox.credentials import Credentials
from darner.sandbox.output import Capture


def credentials_of(addresses):
    credentials = Credentials()
    credentials.add_from_addresses(addresses)
    return credentials


def test_a_password_is_hidden_in_each_spelling():
    credentials = credentials_of("https://me:p%40ssword@a.test https://lone-token@b.test")
    hidden = credentials.hide(b"me p%40ssword p@ssword bWU6cEBzc3dvcmQ= lone-token")
    assert hidden.replace(b"*", b"").split() == [b"me"]


def test_a_password_that_is_a_word_is_erased_only_from_addresses(tmp_path):
    file = tmp_path / "client.py"
    file.write_text("connect(password=password)  # https://me:password@a.test")
    credentials_of("https://me:password@a.test").erase_from([file])
    assert file.read_text() == "connect(password=password)  # https://me:********@a.test"


@given(st.integers(0, 120), st.sampled_from([0, 10**5]), st.booleans())
def test_no_part_of_a_secret_survives_where_output_is_cut(offset, filler, at_the_end):
    capture = Capture(head_bytes=50, tail_bytes=50)
    parts = [b"." * offset, b"Z" * 20, b"." * filler]
    for part in reversed(parts) if at_the_end else parts:
        capture.add(part)
    assert "Z" not in capture.text(credentials_of(f"https://me:{'Z' * 20}@a.test").hide)
