"""Every verdict on a patch, a title, a workflow or a merge, as pure functions."""
