from hypothesis import given
from hypothesis import strategies as st

from darner.projects.controls import Controls
from darner.records.conversation import Usage
from darner.records.diagnosis import Category, Confidence, Diagnosis, Evidence, Plan
from darner.records.patch import Change, Patch
from darner.records.run import Fix, Result
from darner.runs.queue import Conditions, Queued, claim_runs, next_runs, wait_of
from darner.runs.results import involvement
from darner.runs.spending import Spent, room_in
from darner.runs.working import allowance_left
from tests.kit.instances import make_project, make_run
from tests.kit.working import row_of, set_controls

projects = st.sampled_from("abcdefghijkl")
queued = st.builds(
    Queued, st.uuids().map(str), projects, st.booleans(), st.booleans(), st.floats(0, 100)
)


@given(st.lists(queued), st.sets(projects, max_size=8))
def test_projects_take_one_run_each_up_to_the_limit(ready, busy):
    going = [run.project_id for run in next_runs(ready, busy, 8)]
    assert len(set(going) - busy) == len(going)
    assert len(going) == min(8 - len(busy), len({run.project_id for run in ready} - busy))


def test_a_public_source_queues_last():
    public, own = Queued("1", "a", True, False, 1), Queued("2", "b", False, False, 2)
    assert next_runs([public, own], (), 1) == [own]


def test_a_fix_that_is_paid_for_waits_for_no_model_or_budget():
    run, nothing = Queued("1", "a", False, True, 1), Conditions(False, False, False, False)
    assert wait_of(run, nothing) is None
    assert wait_of(run, Conditions(paused=True)) == "feature_paused"


def test_public_sources_get_a_quarter_of_the_day():
    assert room_in(Controls(), Spent(6), Spent(4), priced=True).left == 1
    assert room_in(Controls(), Spent(19.5), Spent(0), priced=True).left == 0.5
    assert room_in(Controls(), Spent(6), None, priced=True).left == 14


def test_a_budget_of_nothing_admits_nothing():
    assert not room_in(Controls(daily_cost_usd=0), Spent(), None, priced=True).admits_a_run


def test_what_earlier_attempts_lost_comes_off_a_runs_limit():
    spent, replayed = Usage(3, 900, 0, 100, 0.75), Usage(2, 500, 0, 100, 0.25)
    assert allowance_left(Controls(), spent, replayed, priced=True).cost_usd == 1.5
    assert allowance_left(Controls(), spent, replayed, priced=False).tokens == 249_600


def test_eight_projects_work_at_once(any_instance, model):
    made = [make_project(any_instance, f"shop{n}") for n in range(10)]
    ids = [make_run(any_instance, project) for project in made * 2]
    claim_runs(any_instance)
    claim_runs(any_instance)
    rows = [row_of(any_instance, run_id) for run_id in ids]
    working = [row.project_id for row in rows if row.status == "diagnosing"]
    assert len(working) == len(set(working)) == 8


def test_a_queued_run_says_what_it_waits_for(instance, monkeypatch):
    project = make_project(instance)
    first, second = make_run(instance, project), make_run(instance, project, public=True)

    def codes():
        claim_runs(instance)
        return [row_of(instance, run_id).failure_code for run_id in (first, second)]

    assert codes() == ["feature_unavailable"] * 2
    monkeypatch.setenv("DARNER_MODEL_URL", "http://127.0.0.1:9/v1")
    set_controls(instance, daily_unpriced_tokens=0)
    assert codes() == ["spend_limit"] * 2
    set_controls(instance, daily_unpriced_tokens=10**6)
    assert codes() == [None, None]
    assert row_of(instance, first).status == "diagnosing"


def test_code_that_resources_share_involves_them_all():
    cause = Evidence("pay/charge.py", 1, "")
    diagnosis = Diagnosis("", "", "", (cause,), Confidence.HIGH, Category.BUG)
    result = Result(diagnosis=diagnosis, fix=Fix(Patch.of([Change("lib/x.py", b"", b"x")])))
    assert involvement(result, "cart", {"cart": "cart", "pay": "pay", "web": "web"}) == {
        "cart": ["issue", "cause", "fix"],
        "pay": ["cause", "fix"],
        "web": ["fix"],
    }


def test_a_diagnosis_with_no_fix_involves_what_it_proposes_to_change():
    def roles(fixable):
        diagnosis = Diagnosis("", "", "", (), Confidence.HIGH, Category.BUG, fixable)
        result = Result(diagnosis=diagnosis, plan=Plan(files=("pay/charge.py",)))
        return involvement(result, "cart", {"cart": "cart", "pay": "pay"})

    assert roles(fixable=True) == {"cart": ["issue", "cause"], "pay": ["fix"]}
    assert roles(fixable=False) == {"cart": ["issue", "cause"]}
