"""Translates for a terminal. No rules live here."""
