"""Sets up the model, forges and projects."""
