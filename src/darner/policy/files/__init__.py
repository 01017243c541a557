"""What a file of a repository is, and what it holds."""
