"""Sign-ins, members and tokens."""
