import pytest

from tests.kit.workflows import (
    GATE,
    LABEL,
    NOT_A_FIX,
    ON_LABEL,
    SECRET,
    SENDER,
    codes,
    held_jobs,
    job,
    judge,
    uses,
    workflow,
)


def cached(**changes):
    """A job with a privilege, and with no credential to add a label."""
    return job(uses("actions/cache@v4"), **changes)


def on_label(label):
    return GATE.replace("approved", label)


@pytest.mark.parametrize(
    "condition",
    [
        GATE,
        f"${{{{ {GATE} }}}}",
        f"{GATE}\n",
        f"({SENDER}) && (a || !b) && always() && ({LABEL})",
        "'APPROVED' == GitHub.event['label'].name && github.event.sender.type == 'user'",
        f"github.event_name == 'push' || ({GATE})",
        f"!(github.event_name == 'push') && {GATE}",
        on_label("7"),
        on_label("darners"),
        False,
    ],
)
def test_a_gate_clears_a_job_with_a_secret(condition):
    assert not judge(workflow(ON_LABEL, a=job(if_=condition, env=SECRET))).held


@pytest.mark.parametrize(
    ("condition", "flaw"),
    [
        (LABEL, "incomplete_gate"),
        (f"{LABEL} || {SENDER}", "incomplete_gate"),
        (f"{LABEL} && github.event.sender.type != 'Bot'", "incomplete_gate"),
        (f"{LABEL} && github.actor == 'owner'", "incomplete_gate"),
        (f"contains(github.event.pull_request.labels.*.name, 'a') && {SENDER}", "incomplete_gate"),
        (f"github.event.label.name == vars.LABEL && {SENDER}", "incomplete_gate"),
        (f"github.event.label.name != 'a' && {SENDER}", "incomplete_gate"),
        (f"({LABEL} || github.event.label.name == 'b') && {SENDER}", "incomplete_gate"),
        (f"{GATE} || a", "incomplete_gate"),
        (f"{GATE} || always()", "incomplete_gate"),
        (f"!({GATE})", "incomplete_gate"),
        (f"({GATE}) == false", "incomplete_gate"),
        (f"${{{{ {GATE} }}}} ", "unread_condition"),
        (f"${{{{ {GATE} }}}}\n", "unread_condition"),
        (f"${{{{ {LABEL} }}}} && ${{{{ {SENDER} }}}}", "unread_condition"),
        (f"{GATE} && !a == 'b'", "unread_condition"),
        (f"{GATE} &&", "unread_condition"),
        (on_label("geprüft"), "unread_condition"),
        *((on_label(zero), "zero_label") for zero in ("0", "0.0", "-0", "0x0", "0b0", "0e5", " ")),
        *((on_label(own), "own_label") for own in ("darner", "Darner/crash", "darner:fix")),
    ],
)
def test_nothing_else_is_a_gate(condition, flaw):
    assert codes(judge(workflow(ON_LABEL, a=cached(if_=condition)))) == {"saves_cache", flaw}


def test_reviewers_on_an_environment_are_no_gate():
    assert judge(workflow(ON_LABEL, a=cached(environment="reviewed"))).held


def test_with_unlabeled_among_the_types_the_action_is_required_too():
    on = {"pull_request_target": {"types": ["labeled", "unlabeled"]}}
    assert "runs_on_unlabeled" in codes(judge(workflow(on, a=cached(if_=GATE))))
    assert not judge(workflow(on, a=cached(if_=f"{GATE} && github.event.action == 'labeled'"))).held


@pytest.mark.parametrize(
    ("condition", "inherits"),
    [
        (None, True),
        ("a || b", True),
        ("success() && a", True),
        ("always() && needs.gate.result == 'success'", True),
        ("always()", False),
        ("!cancelled()", False),
        ("!success()", False),
        ("success() || failure()", False),
        ("always() && needs.gate.result != 'failure'", False),
        ("${{ ALWAYS () }} ", False),
    ],
)
def test_a_gate_reaches_through_needs_unless_a_status_function_undoes_it(condition, inherits):
    main = workflow(
        ON_LABEL,
        last=cached(needs=["free", "middle"]),
        middle=cached(needs="Gate", if_=condition),
        gate=job(if_=GATE),
        free=job(),
    )
    assert held_jobs(judge(main)) == (set() if inherits else {"middle", "last"})


def test_the_two_terms_must_be_in_one_condition():
    assert judge(workflow(ON_LABEL, a=job(if_=LABEL), b=cached(needs="a", if_=SENDER))).held


def test_needs_that_are_missing_or_circular_gate_nothing():
    main = workflow(a=cached(needs="b"), b=cached(needs="a"), c=cached(needs="gone"))
    assert held_jobs(judge(main)) == {"a", "b", "c"}


def test_a_long_chain_of_needs_is_followed():
    chain = {f"j{n + 1}": cached(needs=f"j{n}") for n in range(1100)}
    assert not judge(workflow(ON_LABEL, **chain, j0=job(if_=GATE))).held


@pytest.mark.parametrize(
    ("on", "holds"),
    [("issue_comment", False), ("workflow_run", False), ("label", True), ("invented_later", True)],
)
def test_a_gate_stops_a_job_on_events_that_carry_no_label(on, holds):
    assert judge(workflow(on, a=cached(if_=GATE))).held is holds


@pytest.mark.parametrize("on", ["issue_comment", "pull_request_review", "workflow_run"])
def test_on_such_an_event_the_jobs_own_steps_count_against_its_label(on):
    found = codes(judge(workflow(on, a=job(if_=GATE, env=SECRET))))
    assert found == {"reads_secret", "code_with_credential"}


def test_each_trigger_is_read_on_its_own():
    main = workflow(
        ["workflow_dispatch", "issue_comment", "create"],
        manual=job(env=SECRET, if_="github.event_name == 'workflow_dispatch'"),
        after=job(env=SECRET, needs="manual"),
        other=job(env=SECRET, if_="github.event_name != 'create'"),
    )
    [held] = judge(main).jobs
    assert (held.job, list(held.reasons_by_trigger)) == ("other", ["issue_comment"])


@pytest.mark.parametrize(
    ("condition", "on", "holds"),
    [
        (f"{NOT_A_FIX} || ({GATE})", "pull_request_target", False),
        (NOT_A_FIX, "pull_request_target", False),
        (f"{NOT_A_FIX} || ({GATE}) || a", "pull_request_target", True),
        (f"{NOT_A_FIX[1:]} || ({GATE})", "pull_request_target", True),
        (f"{NOT_A_FIX.replace('/', '/fix-')} || ({GATE})", "pull_request_target", True),
        (f"{NOT_A_FIX} || ({GATE})", "workflow_run", True),
    ],
)
def test_a_gate_may_apply_to_darners_branches_alone(condition, on, holds):
    assert judge(workflow(on, a=cached(if_=condition))).held is holds


def test_such_a_gate_must_cover_every_prefix():
    prefixes = {"fix_prefixes": ("darner/", "old/")}
    both = f"({NOT_A_FIX} && !startsWith(github.head_ref, 'old/')) || ({GATE})"
    assert judge(workflow(a=cached(if_=f"{NOT_A_FIX} || ({GATE})")), **prefixes).held
    assert not judge(workflow(a=cached(if_=both)), **prefixes).held
