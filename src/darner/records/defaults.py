"""A run's usual limits, which are the same in a checkout and on a server."""

RUN_MINUTES = 30
RUN_COST_USD = 2.0
# Tokens are all that bounds the bill for a model with no price.
RUN_UNPRICED_TOKENS = 250_000
COMMAND_SECONDS = 900
COMMAND_MEMORY_MB = 4096
