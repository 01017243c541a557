"""The instance's forge accounts, and who each person is on a forge."""
