"""Follows an open pull request: its CI, and what people ask of it."""
