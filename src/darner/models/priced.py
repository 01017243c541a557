"""The part of a model that needs no SDK: its name and its price."""

from functools import cached_property
from typing import TYPE_CHECKING

from darner.models.choice import ModelChoice

if TYPE_CHECKING:
    from darner.models.prices import Price


class PricedModel:
    def __init__(self, choice: ModelChoice) -> None:
        self.choice = choice

    @property
    def name(self) -> str:
        return self.choice.name

    @cached_property
    def price(self) -> "Price | None":
        """Found when it is first needed, since searching the table takes a tenth of a second."""
        from darner.models.prices import find_price

        return find_price(self.choice)

    def worst_cost(self, input_tokens: int, output_tokens: int) -> float | None:
        return self.price.worst(input_tokens, output_tokens) if self.price else None
