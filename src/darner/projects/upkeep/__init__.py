"""What the operator does to a whole instance: back up, restore, move, change its key."""
