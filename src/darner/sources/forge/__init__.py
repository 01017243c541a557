"""Takes requests for a fix from a forge."""
