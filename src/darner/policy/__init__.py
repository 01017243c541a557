"""Every verdict on a patch or a workflow, as pure functions."""
