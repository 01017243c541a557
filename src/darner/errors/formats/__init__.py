"""The structured formats that errors come in."""
