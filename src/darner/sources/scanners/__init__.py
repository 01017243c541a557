"""Makes issues of what outside scanners find."""
