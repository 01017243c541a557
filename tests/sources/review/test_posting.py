from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from darner.publishing.rendering import MAX_BYTES
from darner.records.finding import Finding
from darner.records.review import Severity
from darner.sources.review.posting import posting_of
from tests.kit.scripted import SECRET, redactor

BUG = Finding("wrong-result", "Off by one", "The last is lost.", "a.py", 2, severity=Severity.MAJOR)
LEAK = replace(BUG, title="A query takes input", security_impact=True)


def posted(*findings, private=True, truncated=False, files_read=1):
    facts = {"number": 7, "private": private, "truncated": truncated, "files_read": files_read}
    return posting_of(findings, lambda _: {1, 2, 3}, redactor(), **facts)


def test_a_finding_outside_the_diff_is_explained_in_the_body():
    posting = posted(BUG, replace(BUG, line=40, explanation="Far away."))
    assert [(one.path, one.line) for one in posting.comments] == [("a.py", 2)]
    assert posting.comments[0].text == "**Major: Off by one**\n\nThe last is lost."
    assert posting.text.startswith(
        "### darner review: 2 findings\n\n"
        "- **Major.** `a.py:2`: Off by one\n"
        "- **Major.** `a.py:40`: Off by one\n  Far away.\n\n"
    )


def test_a_public_review_reads_the_same_with_a_security_finding_as_without():
    assert posted(LEAK, BUG, private=False) == posted(BUG, private=False)
    assert posted(LEAK, private=False) == posted(private=False)
    assert posted(LEAK).findings == (LEAK,)


def test_a_partial_review_says_so():
    assert "was not read" in posted(truncated=True).text
    assert "was not read" not in posted().text
    assert "nothing was read" in posted(files_read=0).text
    assert "A model read" not in posted(files_read=0).text


def test_a_finding_that_holds_a_secret_is_left_out_alone():
    posting = posted(replace(BUG, path=f"{SECRET}.py"), replace(BUG, title=SECRET), BUG)
    assert posting.findings == (BUG,)
    assert SECRET not in repr(posting) and "may hold a secret: 2 findings" in posting.text


def test_many_long_findings_fit_one_review():
    long = [replace(BUG, line=line, explanation="Wrong. " * 280) for line in range(10, 110)]
    posting = posted(*long)
    assert len(posting.findings) == 100 and len(posting.text.encode()) <= MAX_BYTES


_PIECES = (
    *("@darner fix", "@owner", "![a](http://a.test/b.png)", "[a](http://a.test)", "http://a.test"),
    *("<img src=a>", "<!--", "```suggestion", "#12", "**", "\n", "\n\n", " ", "`", "\\"),
)
_TEXTS = st.lists(st.sampled_from(_PIECES), max_size=6).map("".join)


@settings(max_examples=60)
@given(_TEXTS, _TEXTS, _TEXTS)
def test_what_a_model_or_a_path_says_stays_text(title, explanation, path):
    finding = replace(BUG, title=title, explanation=explanation, path=path or "a")
    posting = posted(finding, replace(finding, line=40))
    for text in (posting.text, posting.comments[0].text):
        blocks = MarkdownIt().parse(text)
        parts = [*blocks, *(part for block in blocks for part in block.children or ())]
        kinds = {part.type for part in parts}
        assert not kinds & {"image", "link_open", "html_inline", "html_block", "fence"}
        prose = "".join(part.content for part in parts if part.type == "text")
        assert not any(live in prose for live in ("@darner", "@owner", "://", "#12"))
