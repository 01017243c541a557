"""What people are told of the server's model. Never its key."""

import os
from typing import Literal

from pydantic import BaseModel, Field

from darner.models.choice import is_model_configured
from darner.models.priced import PricedModel
from darner.projects.controls import Controls, controls_of
from darner.projects.instance import Instance
from darner.projects.model import model_to_call
from darner.records.problem import Problem

_MILLION = 1_000_000
# Some prices rise for a long prompt, so a short one is priced.
_SAMPLE = 1000


class ChosenModel(BaseModel):
    source: Literal["environment", "saved"]
    provider: str
    model: str
    url: str
    has_key: bool
    input_usd_per_million: float | None = Field(description="Null with no known price.")
    output_usd_per_million: float | None
    limits: str = Field(description="Its price and the limits that then apply, in words.")


class ServerModel(BaseModel):
    model: ChosenModel | None
    problem: str | None = Field(description="Why there is none, and what to do.")


def server_model(instance: Instance) -> ServerModel:
    with instance.database.read() as connection:
        try:
            choice, controls = model_to_call(instance, connection), controls_of(connection)
        except Problem as problem:
            return ServerModel(model=None, problem=f"{problem.cause} {problem.remedy}")
    rates = None
    if price := PricedModel(choice).price:
        read, written = price.of(_SAMPLE, 0), price.of(0, _SAMPLE)
        rates = round(read * _MILLION / _SAMPLE, 6), round(written * _MILLION / _SAMPLE, 6)
    chosen = ChosenModel(
        source="environment" if is_model_configured(os.environ) else "saved",
        provider=choice.provider,
        model=choice.model,
        url=choice.url,
        has_key=bool(choice.key),
        input_usd_per_million=rates[0] if rates else None,
        output_usd_per_million=rates[1] if rates else None,
        limits=_limits(rates, controls),
    )
    return ServerModel(model=chosen, problem=None)


def _limits(rates: tuple[float, float] | None, controls: Controls) -> str:
    if rates is None:
        return (
            f"It has no known price, so tokens limit it: {controls.run_unpriced_tokens:,} a run,"
            f" and {controls.daily_unpriced_tokens:,} a day for all projects together."
        )
    return (
        f"A million tokens cost ${rates[0]:g} to read and ${rates[1]:g} to write. darner spends at"
        f" most ${controls.run_cost_usd:,.2f} a run, and ${controls.daily_cost_usd:,.2f} a day for"
        " all projects together."
    )
