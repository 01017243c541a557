"""Tells Slack and webhooks what happened to runs and issues."""
