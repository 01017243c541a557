"""Pauses and limits the service, and lists its runners and audit log."""
