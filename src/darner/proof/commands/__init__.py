"""Which commands set up, test and lint a repository, and what they need."""
