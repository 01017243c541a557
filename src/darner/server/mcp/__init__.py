"""Every read of the API as a tool for agents."""
