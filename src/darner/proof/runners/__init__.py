"""Watches test runners: what each test did, and which exceptions were really raised."""
