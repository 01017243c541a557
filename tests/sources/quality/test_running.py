import pytest
from sqlalchemy import insert, select

from darner.records.times import DAY
from darner.runs.spending import spent_today
from darner.sources.quality import running
from darner.sources.quality.claims import HOLD_SECONDS, RECHECK_SECONDS, RETRY_SECONDS
from darner.store.columns import new_id
from darner.store.tables.runs import spending
from darner.store.tables.scans import scans
from tests.kit.instances import api, make_project, personal_token
from tests.kit.model_server import HttpError
from tests.kit.quality import THE_BUG, counts_of, quality_in
from tests.kit.working import set_controls, work


class Killed(BaseException):
    pass


def before_each_call(quality, act):
    answer = quality.model.answer
    quality.model.answer = lambda request: (act(), answer(request))[1]


@pytest.mark.parametrize(
    ("reason", "hold", "free"),
    [
        ("feature_paused", {"paused": True}, {"paused": False}),
        ("spend_limit", {"daily_unpriced_tokens": 0}, {"daily_unpriced_tokens": 10**6}),
        ("spend_limit", {"daily_cost_usd": 0.0}, {"daily_cost_usd": 1.0}),
        ("findings_limit", {"findings_per_month": 0}, {"findings_per_month": 1}),
    ],
)
def test_a_scan_waits_at_a_limit_and_skips_no_deploy(quality, reason, hold, free):
    def change(values):
        is_instances = {"paused", "daily_unpriced_tokens"} & set(values)
        set_controls(quality.instance, **values) if is_instances else quality.set(**values)

    change(hold)
    assert quality.scanned()["waiting_reason"] == reason
    last = quality.deploy({"till/tax.py": "RATE = 2\n"})
    assert (quality.tick(10 * DAY)["waiting_reason"], quality.model.requests) == (reason, [])
    change(free)
    scan = quality.tick(RECHECK_SECONDS)
    assert (scan["outcome"], scan["base_sha"], scan["head_sha"]) == ("scanned", quality.first, last)


def test_a_scan_waits_for_a_model(quality, monkeypatch):
    monkeypatch.delenv("DARNER_MODEL_URL")
    assert quality.scanned()["waiting_reason"] == "feature_unavailable"


def test_a_scan_spends_from_the_days_budget(quality):
    usage = quality.scanned()["usage"]
    with quality.instance.database.read() as connection:
        spent = spent_today(connection, quality.instance.now())
    assert spent.unpriced_tokens == usage["input_tokens"] + usage["output_tokens"] > 0


def test_a_pause_stops_a_scan_before_its_next_call_and_uses_up_no_try(quality):
    quality.deploy()
    before_each_call(quality, lambda: set_controls(quality.instance, paused=True))
    assert quality.tick()["waiting_reason"] == "feature_paused"
    with quality.instance.database.read() as connection:
        assert (connection.scalar(select(scans.c.attempts)), len(quality.model.requests)) == (0, 1)
    set_controls(quality.instance, paused=False)
    quality.finds(THE_BUG)
    assert counts_of(quality.tick()) == {"found": 1, "created": 1}


def spend_the_day(instance):
    """In a copy of a call, since the one that is under way is entered afresh."""
    with instance.database.write() as connection:
        call = connection.execute(select(spending)).first()._asdict()
        connection.execute(insert(spending).values(call | {"id": new_id(), "cost_usd": 5}))


def test_a_run_stops_at_the_days_cost_before_its_next_call(quality):
    quality.scanned()
    before_each_call(quality, lambda: spend_the_day(quality.instance))
    work(quality.instance)
    [run] = quality.listed("runs")
    assert (run["status"], len(quality.model.requests)) == ("queued", 3)


def test_a_scan_stops_at_the_days_cost_and_goes_on_tomorrow_without_paying_again(quality):
    before_each_call(quality, lambda: spend_the_day(quality.instance))
    assert (quality.scanned()["waiting_reason"], len(quality.model.requests)) == ("spend_limit", 1)
    quality.finds(THE_BUG)
    assert (quality.tick(DAY)["counts"]["created"], len(quality.model.requests)) == (1, 2)


def test_turning_it_off_midway_records_nothing(quality):
    before_each_call(quality, lambda: quality.set(enabled=False))
    quality.scanned()
    assert (quality.tick(0)["status"], len(quality.model.requests)) == ("cancelled", 1)
    assert quality.listed("issues") == []


def test_an_outage_is_retried_and_the_next_scan_covers_one_that_failed(quality, tmp_path):
    quality.deploy()
    (tmp_path / "repo").rename(tmp_path / "gone")
    tries = [quality.tick(), *map(quality.tick, RETRY_SECONDS)]
    assert [scan["waiting_reason"] for scan in tries] == ["retrying"] * 3 + [None]
    assert (tries[-1]["status"], tries[-1]["failure_code"]) == ("failed", "repository_unavailable")
    (tmp_path / "gone").rename(tmp_path / "repo")
    scan = quality.scanned({"till/tax.py": "RATE = 2\n"})
    assert (scan["base_sha"], scan["counts"]["created"]) == (quality.first, 1)


def test_a_first_deploy_whose_scan_failed_is_still_where_reading_starts(instance, tmp_path, model):
    quality = quality_in(instance, tmp_path / "repo", model, has_shipped=False)
    first = quality.deploy()
    (tmp_path / "repo").rename(tmp_path / "gone")
    assert [quality.tick(), *map(quality.tick, RETRY_SECONDS)][-1]["status"] == "failed"
    (tmp_path / "gone").rename(tmp_path / "repo")
    assert quality.scanned()["base_sha"] == first


def test_a_request_that_the_provider_rejects_fails_the_scan_at_once(quality):
    quality.model.answer = lambda _: HttpError(401, {"error": {"message": "Bad key."}})
    assert quality.scanned()["failure_code"] == "model_request_rejected"
    quality.finds(THE_BUG)
    assert quality.scanned({"till/tax.py": "RATE = 2\n"})["base_sha"] == quality.first


def test_a_crash_midway_loses_no_deploy_and_makes_no_second_issue(
    any_instance, tmp_path, model, monkeypatch
):
    quality, record = quality_in(any_instance, tmp_path / "repo", model), running.record_findings

    def record_and_die(*arguments, **options):
        record(*arguments, **options)
        raise Killed

    with monkeypatch.context() as patched, pytest.raises(Killed):
        patched.setattr(running, "record_findings", record_and_die)
        quality.scanned()
    later = quality.deploy({"till/tax.py": "RATE = 2\n"})
    assert (quality.tick(1)["status"], quality.listed("issues")) == ("running", [])
    assert counts_of(quality.tick(HOLD_SECONDS)) == {"found": 1, "created": 1}
    assert len(model.requests) == 2
    assert quality.tick(0)["head_sha"] == later
    assert len(quality.listed("issues")) == len(quality.listed("runs")) == 1


def test_a_worker_whose_hold_lapsed_records_nothing(quality):
    def another_takes_over():
        quality.finds(THE_BUG)
        quality.tick(HOLD_SECONDS)

    before_each_call(quality, another_takes_over)
    assert counts_of(quality.scanned()) == {"found": 1, "created": 1}
    assert len(quality.model.requests) == 3


def test_another_projects_member_reads_no_scan(quality):
    scan, instance = quality.scanned(), quality.instance
    stranger = api(instance, personal_token(instance, make_project(instance, "other")))
    assert stranger.get(f"/v1/scans/{scan['id']}").status_code == 404
    assert stranger.get("/v1/scans", params={"project_id": quality.project.id}).status_code == 404
