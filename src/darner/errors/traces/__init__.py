"""Stack traces and build errors in text, one module for each language."""
