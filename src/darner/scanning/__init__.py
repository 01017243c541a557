"""Reads a diff for problems, and confirms each one."""
