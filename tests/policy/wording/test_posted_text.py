"""Markdown is rendered by cmark-gfm, the library behind GitHub's own rendering."""

import re
from html.parser import HTMLParser

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options
from hypothesis import given, settings
from hypothesis import strategies as st

from darner.policy.wording import posted_text
from darner.policy.wording.posted_text import (
    commit_text,
    markdown_block,
    markdown_code,
    markdown_text,
)

PIECES = [
    *"`*_[]()<>!#@&\\|~-+=:/.$ \t\n\r\x00\u202e\u200b",
    *("```", "~~~", "    ", "\n\n", "1", "a", "ann", "&#64;", "&commat;", "<img src=x>", "<!--"),
    *("![a](b)", "[a]: b", "[^1]", "- [ ] ", "1. ", "---", "|-|", "https://a.dev", "www.a.dev"),
    *("fixes #1", "GH-1", "a/b/issues/1", "[skip ci]", "[CI", " skip]", "[no ci]", "***NO_CI***"),
    *("skip-checks: true", "Co-authored-by: a", "/merge", "ann@a.dev", "mailto:", "diff --git"),
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text()
ACTS_IN_A_COMMIT = re.compile(
    r"#\d|\bGH-\d|/issues/\d|\[(skip ci|ci skip|no ci)\]|NO_CI|skip-checks:|authored-by:", re.I
)


class Page(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.tags, self.text, self.prose, self._in_code = [], "", "", False
        options = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES
        self.feed(cmarkgfm.github_flavored_markdown_to_html(markdown, options))

    def handle_starttag(self, tag, _):
        self.tags.append(tag)
        self._in_code = tag == "code"

    def handle_endtag(self, _):
        self._in_code = False

    def handle_comment(self, _):
        self.tags.append("comment")

    def handle_data(self, data):
        self.text += data
        self.prose += " " if self._in_code else data


def ink(text):
    return re.sub("[\\s`\u200b]", "", text)


@settings(max_examples=1500)
@given(TEXTS)
def test_prose_renders_as_paragraphs_and_code_and_nothing_else(text):
    markdown = markdown_text(text)
    page = Page(f"{markdown}\n\n## After")
    assert set(page.tags[:-1]) <= {"p", "code"}
    assert page.tags[-1] == "h2"
    assert not re.search(r"@\w", page.prose)
    assert not ACTS_IN_A_COMMIT.search(page.text + markdown)
    assert not re.search(r"^\s*/", markdown, re.MULTILINE)


@given(st.lists(st.sampled_from([piece for piece in PIECES if piece.isprintable()])).map("".join))
def test_prose_loses_nothing(text):
    assert ink(Page(markdown_text(text)).text) == ink(text)


@given(TEXTS)
def test_a_line_stays_in_its_list_item(text):
    tags = Page(f"- {posted_text.markdown_line(text)}\n- next").tags
    assert [tag for tag in tags if tag != "code"] == ["ul", "li", "li"]


@given(TEXTS)
def test_code_cannot_leave_its_span_or_block(text):
    for markdown, tags in (
        (f"In {markdown_code(text)}.", ["p", "code"]),
        (markdown_block(text, "text"), ["pre", "code"]),
    ):
        page = Page(f"{markdown}\n\n## After")
        assert page.tags == [*tags, "h2"]
        assert ink(page.prose) in ("In.After", "After")
        assert not ACTS_IN_A_COMMIT.search(markdown)


@settings(max_examples=500)
@given(TEXTS)
def test_a_commit_message_and_a_title_do_nothing(text):
    body, title = commit_text(text), posted_text.title_text(text)
    assert not ACTS_IN_A_COMMIT.search(f"{body}\n{title}")
    assert not re.search("@\\w|[\x00\r\u202e]", f"{body}\n{title}")
    assert not re.search(r"^(---|diff -|#)", body, re.MULTILINE)
    assert len(title.splitlines()) <= 1


@pytest.mark.parametrize("make", [markdown_text, commit_text, posted_text.title_text])
def test_an_address_is_no_link(make):
    assert not re.search(r"://|www\.", make("See https://a.example/b or www.a.example"))


@pytest.mark.parametrize("make", [markdown_text, commit_text, posted_text.title_text])
def test_ordinary_words_are_left_alone(make):
    text = "Guard `cart[0]` when it's empty (a well-known case), and return 0."
    assert make(text) == text
