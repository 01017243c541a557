"""Counts each event on its issue, and keeps a few whole."""
