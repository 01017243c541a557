"""Writes to a terminal or a pipe, and asks the person at it."""
