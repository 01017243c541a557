import pytest
from hypothesis import given
from hypothesis import strategies as st

from darner.sandbox.images import default_image
from darner.sandbox.interface import Runtime
from darner.sandbox.versions import best_for, meets


@pytest.mark.parametrize(
    ("wish", "yes", "no"),
    [
        ("3.1", (3, 1, 4), (3, 12, 0)),
        (">=3.10, <3.12", (3, 11, 7), (3, 12, 0)),
        ("~=3.10", (3, 13, 0), (4, 0, 0)),
        ("~=3.10.2", (3, 10, 9), (3, 11, 0)),
        ("==3.11.*", (3, 11, 7), (3, 12, 1)),
        (">=2.7,!=3.0.*", (3, 1, 0), (3, 0, 1)),
        ("^3.10", (3, 12, 0), (3, 9, 18)),
        ("~3.10", (3, 10, 4), (3, 11, 0)),
        ("v20.1.0\r\n", (20, 1, 0), (20, 2, 0)),
        ("18.x || >= 22", (24, 0, 0), (20, 0, 0)),
        ("16 - 18", (18, 4, 0), (19, 0, 0)),
    ],
)
def test_wishes_are_read_as_their_tools_write_them(wish, yes, no):
    assert meets(yes, wish)
    assert not meets(no, wish)


@pytest.mark.parametrize(
    ("wish", "chosen"),
    [(None, 0), ("lts/*", 0), (">=3.12", 1), ("3.12.9", 2), (">=4", 0)],
)
def test_the_first_fit_is_chosen_and_else_the_default(wish, chosen):
    offers = [(3, 11, 7), (3, 13, 0), (3, 12, 1)]
    assert best_for(wish, lambda: offers, tuple) == offers[chosen]


@given(st.text("0123456789.<>=~^!|, -vx*", max_size=30))
def test_any_wish_gets_an_image(wish):
    assert default_image([Runtime("node", wish)]).rpartition("node:")[2][0].isdigit()


@pytest.mark.parametrize(
    ("runtime", "image"),
    [
        (Runtime("python"), "python:3.12"),
        (Runtime("python", ">=3.13.1"), "python:3.13"),
        (Runtime("python", "<3.11"), "python:3.10"),
        (Runtime("node", "v20.11.1"), "node:20.11.1"),
        (Runtime("go", "1.22"), "golang:1.22"),
    ],
)
def test_the_default_image_follows_the_wish(runtime, image):
    assert default_image([runtime]).endswith(f"/{image}")
