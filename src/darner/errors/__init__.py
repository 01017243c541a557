"""Reads errors and groups them, as pure functions."""
