"""What a patch may not do, and what holds it for a person."""
