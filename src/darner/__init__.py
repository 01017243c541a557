"""Turns a production error into a fix that proves itself."""
