"""Merges the fixes that darner may merge by itself."""
