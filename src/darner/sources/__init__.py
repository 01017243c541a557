"""Fetches errors from where they are kept."""
