"""Judges a patch by running it, with no model."""
