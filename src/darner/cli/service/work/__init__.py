"""Follows issues, runs, scans and reviews, and decides on fixes."""
