"""The commands that work in a checkout, with no server."""
