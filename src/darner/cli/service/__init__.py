"""The commands that call the server's API."""
