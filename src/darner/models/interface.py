"""What the rest of darner needs from a model."""

from typing import Protocol

from darner.records.conversation import Prompt, Reply


class Model(Protocol):
    @property
    def name(self) -> str: ...

    def worst_cost(self, input_tokens: int, output_tokens: int) -> float | None:
        """The most that a call of this size can cost, in dollars. None when it has no price."""

    async def ask(self, prompt: Prompt, max_output_tokens: int) -> Reply:
        """Raises only RunFailure. An empty or truncated answer is a Reply, and no error."""

    async def close(self) -> None: ...


def is_priced(model: Model) -> bool:
    return model.worst_cost(1, 1) is not None
