"""Keeps watch on repositories, and hands what happens there to whoever acts on it."""
