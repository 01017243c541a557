"""Takes a run's fix to the forge, or finds what keeps it on the run."""
