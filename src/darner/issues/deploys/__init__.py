"""Deployments and failed builds, and the commit that threw an error."""
