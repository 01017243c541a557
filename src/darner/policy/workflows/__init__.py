"""The workflow gate: which CI jobs could run a fix with privileges before a person approves it."""
