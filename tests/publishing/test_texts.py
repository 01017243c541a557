import re
from dataclasses import replace

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options
from hypothesis import given, settings
from hypothesis import strategies as st

from darner.publishing.handover import Subject, Terms
from darner.publishing.outcomes import UngatedJob
from darner.publishing.rendering import MAX_BYTES
from darner.publishing.runtime_values import runtime_values
from darner.publishing.texts import Texts
from darner.records.diagnosis import Confidence, NoTestReason
from darner.records.event import Event, Frame, Raised
from darner.records.holds import Hold, HoldCode
from darner.records.proof import Suspicion, SuspicionCode, Trial
from darner.records.review import Finding, Question, QuestionKind, Severity
from tests.kit.handovers import BLOCKED, SUBJECT, TREE, UNPROVEN, handover
from tests.kit.scripted import SECRET, redactor


def texts(given=None, private=True):
    return Texts(given or handover(), Terms(), TREE, private, redactor())


def saying(text, times=1, **changes):
    """A handover with this text in every field that a model, a test or an event fills."""
    plain = handover(**changes)
    proof = replace(
        plain.verdict.proof,
        tests=(text,) * times,
        before=Trial(text, text),
        after=Trial(text, text),
        suspicions=(Suspicion(SuspicionCode.UNNEEDED_HUNK, text, 1),) * times,
    )
    holds = (Hold(HoldCode.PATH, (text,), text),) * times
    untested = replace(plain.fix, no_test=NoTestReason.NOT_OBSERVABLE, why_no_test=text)
    return replace(
        plain,
        diagnosis=replace(plain.diagnosis, title=text, summary=text, root_cause=text),
        fix=replace(untested, choices=(text,) * times, not_fixed=text, holds=holds),
        verdict=replace(plain.verdict, proof=proof),
        review=replace(
            BLOCKED,
            open_findings=(Finding(Severity.MAJOR, text, "till/cart.py", 2),) * times,
            person_reasons=(Question(QuestionKind.BILLING, text, text, 1),) * times,
            observations=(text,) * times,
            settled_findings=(Finding(Severity.MINOR, text, text, 1),) * times,
        ),
    )


def markdown_of(written):
    lines = [comment.text for comment in written.line_comments]
    return [written.description(written.branch), written.review, *lines]


def all_of(written):
    return "\n".join([written.title.text, written.commit_message, *markdown_of(written)])


def shown(markdown):
    return cmarkgfm.github_flavored_markdown_to_html(markdown, options=Options.CMARK_OPT_UNSAFE)


def test_a_description_leads_with_cause_impact_and_proof():
    body = texts(handover(first_bad_commit="b" * 40)).description("darner/x")
    parts = [
        "**Cause.** quantity\\_of requires",
        f"came with commit {'b' * 12}",
        "1,204 events, first seen 2026-12-31 00:00 UTC, last seen 2027-01-01 00:00 UTC.",
        "KeyError: 'quantity'",
        "Ran 3 tests",
        f"git restore --source={'a' * 12} -- till/cart.py",
        "Not checked",
        "## Review",
        "`darner show run-1`",
    ]
    places = [body.index(part) for part in parts]
    assert places == sorted(places)
    assert "WARNING" not in body and len(body.split()) < 250


@pytest.mark.parametrize("private", [True, False])
@pytest.mark.parametrize(
    ("flaw", "warning"),
    [({"verdict": UNPROVEN}, "is not proven"), ({"review": BLOCKED}, "did not pass")],
)
def test_an_unproven_or_unreviewed_fix_says_so_first(private, flaw, warning):
    _marker, alert, first, *_ = texts(handover(**flaw), private).description("b").split("\n")
    assert alert == "> [!WARNING]" and warning in first


def test_a_review_that_passed_lists_what_its_earlier_rounds_settled():
    settled = (Finding(Severity.MAJOR, "Zero is lost.", "till/cart.py", 2),)
    written = texts(handover(review=replace(handover().review, settled_findings=settled)))
    assert "answered:\n\n- **Major.** `till/cart.py:2`: Zero is lost." in written.review
    assert written.line_comments == [] and "earlier rounds" not in texts().review


def test_a_public_text_holds_nothing_that_a_model_wrote():
    written = texts(saying("zebra"), private=False)
    ungated = written.description("b", ungated=[UngatedJob("main", "zebra.yml", "zebra", "push")])
    assert not re.search("zebra|bug", all_of(written) + written.branch + ungated)
    assert written.title.text == "darner: fix KeyError (issue 3f9a2c71)"
    assert "1 choice to confirm" in ungated
    assert written.review == texts(private=False).review


def test_a_public_description_says_why_there_is_no_test_and_when_the_cause_is_in_doubt():
    plain = handover()
    doubted = replace(plain.diagnosis, confidence=Confidence.MEDIUM)
    cases = {
        "no effect that a test can see": {
            "fix": replace(plain.fix, no_test=NoTestReason.NOT_OBSERVABLE)
        },
        "Check the cause": {"diagnosis": doubted},
    }
    for words, changes in cases.items():
        assert words in texts(handover(**changes), private=False).description("b")
        assert words not in texts(private=False).description("b")


def test_a_private_description_has_the_fixer_s_own_reason_for_no_test():
    why = {"no_test": NoTestReason.NEEDS_NEW_HARNESS, "why_no_test": "The bank has no fake."}
    body = texts(handover(fix=replace(handover().fix, **why))).description("b")
    assert "that the repository lacks. The bank has no fake.\n" in body.partition("## Tests")[2]


@pytest.mark.parametrize("private", [True, False])
def test_a_fix_that_a_script_proves_says_that_it_has_no_test_unless_it_adds_one(private):
    given = handover(proved_by_script=True)
    source = given.fix.patch.only(lambda change: change.path == "till/cart.py")
    bare = replace(given, fix=replace(given.fix, patch=source))
    assert "No test was added, since" in texts(bare, private).description("b")
    assert "No test was added" not in texts(given, private).description("b")


_TRICKS = (
    *("@owner", "Fixes #7", "GH-7", "[skip ci]", "<img src=x>", "![a](https://a.example/b)"),
    *("<!-- darner:fixes/7 -->", "</details>", "```", "`", "\n", "\n\n", "# ", "/close", " ", "\\"),
)


@settings(max_examples=60)
@given(st.lists(st.sampled_from(_TRICKS), min_size=1, max_size=8).map("".join))
def test_outside_text_stays_text(text):
    subject = replace(SUBJECT, error_type=text, environment=text)
    written = texts(saying(text, subject=subject))
    assert not re.search(r"#7|\bGH-7|\[skip ci\]", all_of(written))
    assert "@owner" not in written.title.text + written.commit_message
    assert re.fullmatch(r"darner/[a-z0-9-]+", written.branch)
    html = "".join(map(shown, markdown_of(written)))
    assert "@owner" not in re.sub(r"(?s)<code.*?</code>", "", html)
    assert (html.count("<!--"), html.count("</details>"), html.count("<img")) == (1, 1, 0)
    assert re.findall('href="(.*?)"', html) == []
    assert "<h2>CI</h2>" in html


def test_only_the_issue_that_asked_is_closed():
    written = texts(saying("Fixes #7", subject=Subject(forge_issue=12)))
    assert re.findall(r"#\d+", all_of(written)) == ["#12"]


@pytest.mark.parametrize("text", [SECRET, "x " * 5000 + SECRET], ids=["plain", "past_the_cut"])
def test_a_text_built_from_a_secret_is_replaced_whole(text):
    written = texts(saying(f"zebra {text}"))
    assert not re.search("zebra|horse", all_of(written) + written.branch)
    assert written.title.text == "apply a darner fix"
    assert all("withheld" in one for one in markdown_of(written))
    assert "did not pass" in written.description("b")


@pytest.mark.parametrize("word", ["word ", "`", "\U0001f9f5"])
def test_any_amount_of_text_fits(word):
    written = texts(saying(word * 3000, times=30))
    assert all(len(one.encode()) <= MAX_BYTES for one in markdown_of(written))
    assert len(written.title.text) <= 100
    assert re.search(r"And \d+ more(?s:.*)Opened by darner", written.description("b"))


def test_production_data_stays_on_the_run():
    variables = {"user": "'Zoë Okafor'", "item": {"sku": 48213, "kind": "quantity"}}
    frame = Frame("cart.py", variables=variables)
    raised = Raised("KeyError", "No cart 'c-77x' for Priya: 'NoneType'", (frame,))
    event = Event((raised,), request={"url": "https://shop.example/u/jsmith?town=Little+Rock"})
    subject = replace(SUBJECT, runtime_values=runtime_values(event))
    private = ("Zoë Okafor", "48213", "c-77x", "Priya", "jsmith", "Little Rock")
    written = texts(saying(f"{', '.join(private)}: NoneType quantity gives 404", subject=subject))
    everything = all_of(written) + written.branch
    assert [value for value in private if value.lower() in everything.lower()] == []
    assert "NoneType quantity gives 404" in written.description("b")
