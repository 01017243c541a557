"""Runs a repository's commands away from the host."""
