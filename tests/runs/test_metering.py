import asyncio

import pytest

from darner.issues.told import Told
from darner.records.conversation import Prompt, Reply, Usage
from darner.records.failures import RunFailure
from darner.records.statuses import Channel
from darner.records.times import DAY
from darner.runs.claim import Wait
from darner.runs.metering import MeteredModel, Payer
from darner.runs.quality_limits import quality_limit
from darner.runs.spending import spent_today
from tests.kit.linked import change_project
from tests.kit.telling import found, tell
from tests.kit.working import set_controls, till_project

PROMPT = Prompt("fixer", "", (), ())


class Wordy:
    """It writes all that it may, at $1 for 10,000 tokens."""

    def worst_cost(self, _input_tokens, output_tokens):
        return output_tokens / 10_000

    async def ask(self, _prompt, most):
        return Reply("", (), usage=Usage(1, 0, 0, most, self.worst_cost(0, most)))


@pytest.fixture
def project(instance, tmp_path):
    return till_project(instance, tmp_path / "till")


def asker(instance, project, told, quality_cost=5.0):
    """Each call of what it gives asks for $1.60 of output, and gives what that cost."""
    quality = {"enabled": True, "daily_cost_usd": quality_cost}
    change_project(instance, project, settings={"enabled": True, "code_quality": quality})
    run_id = tell(instance, project, told)[1]
    model = MeteredModel(
        Wordy(), Payer(instance, run_id, project.id, False, instance.database.write)
    )
    return lambda: asyncio.run(model.ask(PROMPT, 16_000)).usage.cost_usd


def costs_until_it_waits(ask):
    costs = []
    with pytest.raises(Wait) as wait:
        for _ in range(9):
            costs.append(ask())
    assert wait.value.code == "spend_limit"
    return costs


@pytest.mark.parametrize(
    ("limit", "costs"), [(3.25, [1.6, 1.6]), (2.0, [1.6]), (1.6, [1.6]), (0.0, [])]
)
def test_no_call_passes_code_qualitys_daily_cost(instance, project, limit, costs):
    ask = asker(instance, project, found(), limit)
    for _ in range(2):
        assert costs_until_it_waits(ask) == pytest.approx(costs)
        with instance.database.read() as connection:
            assert spent_today(connection, instance.now()).cost_usd <= limit
            # Else the work would start again every minute, only to stall.
            assert quality_limit(connection, project.id, instance.now()) == "spend_limit"
        instance.now.advance(DAY)


def test_a_call_that_no_day_of_code_quality_could_pay_for_fails(instance, project):
    with pytest.raises(RunFailure, match="Code Quality") as failure:
        asker(instance, project, found(), 0.1)()
    assert (failure.value.code, failure.value.turned_away) == ("budget_exhausted", True)


def test_slack_reports_stop_inside_the_days_budget(instance, project):
    set_controls(instance, daily_cost_usd=5)
    reports = [Told(channel=Channel.SLACK, key=key, title="Totals crash") for key in "ab"]
    first, second = (asker(instance, project, report) for report in reports)
    assert [first(), first(), *costs_until_it_waits(second)] == [1.6] * 3
