"""Text and JSON-lines logs, read as a stream."""
