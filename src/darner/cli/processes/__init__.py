"""The commands that are a part of the service, or work on its database."""
