"""Model providers, and what a run may spend on them."""
