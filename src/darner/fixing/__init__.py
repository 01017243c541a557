"""Takes a task to a diagnosis, a patch, a proof and a review."""
