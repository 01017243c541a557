"""What a model costs, from the table that ships with genai-prices. Nothing is fetched."""

from dataclasses import dataclass

from genai_prices import Usage, calc_price

from darner.models.choice import ENDPOINT, PROVIDERS, ModelChoice

_OPEN_WEIGHTS = ("gpt-oss", "gemma")


@dataclass(frozen=True)
class Price:
    provider: str
    model: str

    def of(
        self, input_tokens: int, output_tokens: int, *, cache_read: int = 0, cache_write: int = 0
    ) -> float:
        """`input_tokens` includes those read from the cache and written to it."""
        usage = Usage(
            input_tokens=max(input_tokens, cache_read + cache_write),
            output_tokens=output_tokens,
            cache_read_tokens=cache_read,
            cache_write_tokens=cache_write,
        )
        return float(calc_price(usage, self.model, provider_id=self.provider).total_price)

    def worst(self, input_tokens: int, output_tokens: int) -> float:
        """Some providers charge more for input that they write to their cache."""
        return max(self.of(input_tokens, output_tokens, cache_write=n) for n in (0, input_tokens))


def find_price(choice: ModelChoice) -> Price | None:
    provider = _seller(choice) if choice.provider == ENDPOINT else choice.provider
    if provider is None:
        return None
    price = Price(provider, choice.model)
    try:
        price.worst(1, 1)
    except (LookupError, ValueError):
        return None
    return price


def _seller(choice: ModelChoice) -> str | None:
    """A known host sets its own prices. Elsewhere, a closed model must come from its maker."""
    try:
        return calc_price(Usage(), choice.model, provider_api_url=choice.url).provider.id
    except (LookupError, ValueError):
        pass
    try:
        maker = calc_price(Usage(), choice.model).provider.id
    except (LookupError, ValueError):
        return None
    return maker if maker in PROVIDERS and not choice.model.startswith(_OPEN_WEIGHTS) else None
