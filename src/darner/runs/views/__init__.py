"""Runs and their figures, as the API shows them."""
