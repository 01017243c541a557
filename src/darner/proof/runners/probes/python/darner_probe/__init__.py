"""Runs in the Python of the repository under test: 3.8 or later, standard library only."""
