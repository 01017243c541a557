"""Follows the code issues of a repository in Aikido."""
