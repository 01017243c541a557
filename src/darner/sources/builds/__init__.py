"""Failed CI on the production branch."""
