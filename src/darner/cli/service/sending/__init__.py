"""Sends the server deploys, logs, source maps and findings."""
