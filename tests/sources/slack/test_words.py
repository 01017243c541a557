import pytest
from hypothesis import given
from hypothesis import strategies as st

from darner.sources.slack.shapes import Message
from darner.sources.slack.words import MAX_CONTEXT, MAX_OWN, words_of
from tests.kit.slack_workspace import BOT, rich, text

THEIRS = "add a refund button"


def message(words="", *elements, ts="9.0", **fields):
    blocks = [{"type": "rich_text", "elements": list(elements)}] if elements else []
    return Message.model_validate(
        {"ts": ts, "user": "U1", "text": words, "blocks": blocks} | fields
    )


def read(mention, thread=(), hide=str):
    return words_of(mention, thread, BOT, hide)


LOOK = rich("section", {"type": "user", "user_id": BOT}, text(" look"))


@pytest.mark.parametrize(
    "mention",
    [
        message("", LOOK, rich("quote", text(THEIRS))),
        message("", LOOK, rich("preformatted", text(f"log ``` {THEIRS} ```"))),
        message("", LOOK, rich("list", rich("section", text(THEIRS)), border=1)),
        message("", LOOK, rich("of_a_new_kind", text(THEIRS))),
        message("", LOOK, attachments=[{"is_share": True, "text": THEIRS}]),
        message("look", blocks=[{"type": "section", "text": {"type": "mrkdwn", "text": THEIRS}}]),
        message(f"<@{BOT}> look\n&gt; first\n&gt; {THEIRS}"),
        message(f"look\n&gt;&gt;&gt; first\n{THEIRS}"),
        message(f"look\n&gt; ```first\n{THEIRS}```"),
        message(f"look ```{THEIRS}"),
    ],
)
def test_what_is_quoted_pasted_or_forwarded_is_context(mention):
    words = read(mention)
    assert (words.own, THEIRS in words.context) == ("look", True)


def test_lists_links_and_inline_code_are_the_authors_own():
    link = {"type": "link", "url": "http://cart.py", "text": "cart.py"}
    code = text("total") | {"style": {"code": True}}
    items = rich("list", rich("section", text("in "), link), rich("section", text("add "), code))
    odd = {"type": "rich_text_section", "elements": 3}
    assert read(message("", LOOK, odd, items)).own == "look\nin cart.py\nadd total"


def test_what_slack_took_for_an_emoji_is_kept():
    typed = rich("section", text("at cart.py"), {"type": "emoji", "name": "100"}, text("5"))
    assert read(message("", typed)).own == "at cart.py:100:5"


def test_an_alerts_fields_and_blocks_are_context():
    block = {"type": "section", "text": {"type": "mrkdwn", "text": "in total()"}}
    cards = [
        {"title": "Checkout", "fields": [{"title": "Error", "value": "KeyError"}]},
        {"fallback": "[no preview available]", "blocks": [block]},
        {"fallback": "Paged twice"},
    ]
    words = read(message("fix"), [message(ts="1.0", bot_id="B2", attachments=cards)])
    assert words.context == "An app:\nCheckout\nError: KeyError\nin total()\nPaged twice"


def test_markup_is_spelt_out():
    markup = "<@U2> in <#C1|bugs>: <https://a.test/x|this> &amp;lt; 1 &lt; 2"
    assert read(message(markup)).own == "@someone in bugs: this (https://a.test/x) &lt; 1 < 2"


def test_a_long_thread_keeps_its_start_and_its_end():
    thread = [message(f"{n}: " + "word " * 3000, ts=f"1.{n}") for n in range(100)]
    words = read(message("go on " * 10_000), thread)
    assert len(words.own) < MAX_OWN + 50
    assert len(words.context) < MAX_CONTEXT + 50
    assert ("\n0: " in words.context, "\n99: " in words.context) == (True, True)


@given(st.lists(st.sampled_from(["```", "&gt;", "\n", " ", "<", ">", "|", "word", "hunter2"])))
def test_no_markup_lets_a_secret_through_or_a_fence_into_the_own_words(pieces):
    mention = message("".join(pieces))
    words = read(mention, [message(mention.text, ts="1.0")], lambda t: t.replace("hunter2", "*"))
    assert "hunter2" not in str(words)
    assert "```" not in words.own
