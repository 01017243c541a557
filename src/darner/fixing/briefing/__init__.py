"""What code can find out before the model is asked, so that it seldom has to look."""
