"""The limits that a command's options put on the model."""

from darner.cli.option_groups import Spending
from darner.models.budget import Allowance, Budget
from darner.models.interface import Model
from darner.records.problem import Problem


def budget_for(model: Model, asked: Spending) -> Budget:
    cost = Allowance.cost_usd if asked.max_cost is None else asked.max_cost
    budget = Budget(model, Allowance(cost, asked.max_tokens, asked.max_steps or Allowance.steps))
    if asked.max_cost is not None and not budget.is_priced:
        raise Problem(
            f"{model.name} has no known price, so --max-cost cannot be kept.",
            "Limit it with --max-tokens.",
        )
    return budget
